//! The quantity reader, through the report's `quantities` and `not_judged`.

use serde_json::{Value, json};

use crate::profile_fixture::*;
use crate::sandbox::*;

fn read(characteristic: &str, targets: &[&str]) -> Value {
    product_of(&format!("characteristics:\n  {characteristic}:\n    targets: {}\n", json!(targets)))
        .refine()
}

#[test]
fn targets_are_read_as_people_type_them() {
    let cases = [
        ("99.9 %", "availability >= 99.9"),
        ("99,999% available", "availability >= 99.999"),
        ("three nines", "availability >= 99.9"),
        ("roughly ~99.5% uptime", "availability >= 99.5"),
        ("43 minutes of downtime a month", "availability >= 99.9"),
        ("99.9% uptime (8.7h downtime/year)", "availability >= 99.9"),
        ("Uptime never drops below 99.5%", "availability >= 99.5"),
        (
            "Availability: 99.9% for web, 99.5% for batch",
            "availability >= 99.9, availability >= 99.5",
        ),
        ("RTO 4h; RPO 15min", "rto <= 14400, rpo <= 900"),
        ("4h RTO and 15m RPO", "rto <= 14400, rpo <= 900"),
        ("Recovery time objective of 1h 30min", "rto <= 5400"),
        ("No more than 15 minutes of data loss", "rpo <= 900"),
        ("p95 < 200ms", "latency_p95 <= 0.2"),
        ("under 2 seconds at the 99th percentile", "latency_p99 <= 2"),
        ("95% of requests complete within 200ms", "latency_p95 <= 0.2"),
        ("Must not exceed 300 ms at p99.9 under 1,000 rps", "latency_p99.9 <= 0.3"),
        ("p95 login < 400ms at 5K concurrent", "latency_p95 <= 0.4"),
        ("median 40 ms / p99 1.5 s", "latency_p50 <= 0.04, latency_p99 <= 1.5"),
        ("Sub-50ms lookups", "latency <= 0.05"),
        ("A report builds in < 20s for a 90-day range (source: EPIC-bi-002)", "latency <= 20"),
        ("Install in < 3 minutes on a 5 Mbps line", "latency <= 180"),
        ("1.5k rps", "throughput >= 1500"),
        ("8.64M events per day", "throughput >= 100"),
        ("60 000 req/min", "throughput >= 1000"),
        ("Up to 10k concurrent users with p95 < 1s", "concurrency >= 10000, latency_p95 <= 1"),
        ("5xx rate no more than 0.5%", "error_rate <= 0.5"),
        ("Line coverage ≥ 80%, branch coverage ≥ 70%", "coverage >= 80, coverage >= 70"),
        ("Job success ≥ 95% over rolling 7 days", "share >= 95"),
        ("100% of builds are signed", "share >= 100"),
        ("Message loss rate = 0", "share <= 0"),
        ("Heap under 256 MiB", "size <= 268435456"),
        ("TLS 1.2+, AES-256 at rest", "tls_version >= 1.2, symmetric_key_length >= 256"),
        ("RSA-2048 signatures", "rsa_key_length >= 2048"),
        ("WCAG 2.2 Level AA", "wcag_version >= 2.2, wcag_level >= 2"),
        ("ASVS 4.0 L2; NIST 800-63B AAL2", "asvs_level >= 2, aal >= 2"),
        ("Invoices are kept at least 10 days", "retention >= 864000"),
        ("Logs are kept no longer than 10 days", "erasure <= 864000"),
        ("Session timeout of 30 minutes", "idle_timeout <= 1800"),
        ("Antwortzeit p95 < 200 ms", "latency_p95 <= 0.2"),
        ("p95 ≤ 200ms以内", "latency_p95 <= 0.2"),
    ];
    let report = read("reliability", &cases.map(|(target, _)| target));
    let spell = |read: &Value| {
        format!(
            "{} {} {}",
            text(&read["metric"]),
            text(&read["bound"]),
            read["value"].as_f64().unwrap()
        )
    };
    let found: Vec<String> = list(&report, "quantities").iter().map(spell).collect();
    assert_eq!(
        found,
        cases.iter().flat_map(|(_, expected)| expected.split(", ")).collect::<Vec<_>>()
    );
    assert_eq!(report["not_judged"], json!([]));
}

#[test]
fn what_is_not_certain_is_listed_as_not_judged() {
    let targets = [
        "we serve 99 countries",
        "RTO and RPO of 4h",
        "p95 and p99 under 1s",
        "Latency between 100 and 200 ms",
        "Response time 100-200ms",
        "1.500 rps",
        "Rate limit of 100 requests per second",
        "Alert when latency > 500ms",
        "Uptime is currently 99.2%",
        "TLS 1.0 and 1.1 are disabled",
        "Replies within 2 business days",
        "Cold start under half a second",
        "Deploys take at most twenty-five minutes",
        "99.999999999% durability",
        "4 hours of planned downtime a month",
        "24/7 support and SOC 2 Type II by Q3 2027",
        "Backups every 24 hours",
    ];
    let report = read("reliability", &targets);
    assert_eq!(report["quantities"], json!([]));
    assert_eq!(
        Vec::from_iter(list(&report, "not_judged").iter().map(|entry| text(&entry["text"]))),
        targets
    );
}

proptest::proptest! {
    #![proptest_config(seeded(40))]
    #[test]
    fn no_text_crashes_the_reader(words in proptest::collection::vec("([0-9.,]{1,5}|p9|TLS|WCAG|AA|RTO|uptime|%|ms|h|k|rps|nines|of|at|and|[-<+/(;é字]|sub|second|downtime|a month|bit| ){1,12}", 30)) {
        let texts: Vec<&str> = words.iter().map(String::as_str).collect();
        let sandbox = product_of(&format!("characteristics:\n  reliability:\n    targets: {}\n", json!(texts[..15])));
        let run = sandbox.epic("a", &texts[10..]).system("b", &texts[5..].join("\n\n")).run("profile . --format json");
        assert!(run.code != 2, "{}", run.stderr);
    }
}
