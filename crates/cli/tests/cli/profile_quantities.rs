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
        ("A report builds in < 20s for a 90-day range (source: EPIC-bi-002)", "duration <= 20"),
        ("Install in < 3 minutes on a 5 Mbps line", "duration <= 180"),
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
        ("Recovery within 4 hours", "rto <= 14400"),
        ("Password recovery within 2 minutes", "duration <= 120"),
        ("RTO/RPO: 4h/1h", "rto <= 14400, rpo <= 3600"),
        ("RPO = 0", "rpo <= 0"),
        (
            "p50/p95/p99 under 100/300/800 ms",
            "latency_p50 <= 0.1, latency_p95 <= 0.3, latency_p99 <= 0.8",
        ),
        ("99.9% of requests succeed", "availability >= 99.9"),
        ("Error budget: 43 minutes a month", "availability >= 99.9"),
        ("Nightly batch finishes in under 2 hrs", "duration <= 7200"),
        ("90% of clerks record a loan within 2 minutes", "duration_p90 <= 120"),
        ("Backups every 24 hours", "duration <= 86400"),
        ("Reset links expire after 30 minutes", "duration <= 1800"),
        ("Mean time between failures above 500 hours", "duration >= 1800000"),
        ("Thumbnails are ready within 20-30 seconds", "duration <= 30"),
        ("95% of members find a tool unaided", "share >= 95"),
        ("99.999% durability", "share >= 99.999"),
        ("The catalogue supports 50,000 tools", "count >= 50000"),
        ("A loan takes no more than three taps", "count <= 3"),
        ("Zero critical findings", "count <= 0"),
        ("Lists scroll at 60fps with 500 rows", "count >= 60"),
        ("Text has a contrast of 4.5:1", "count >= 4.5"),
        ("Buttons are at least 44x44 px", "count >= 44"),
        ("Rate limit of 900 requests per 15 minutes", "rate_limit <= 1"),
        ("Coverage: core 90%, screens 70%", "coverage >= 90, coverage >= 70"),
        ("The ledger opens within 3 s for books spanning 30 days", "latency <= 3"),
        ("A page of photos (<5 MB) loads in under 1s", "latency <= 1"),
        ("WHEN a file is over 10 MB THEN the desk SHALL answer within 2s", "latency <= 2"),
        (
            "95% of requests within 200 ms and 99% within 1 s",
            "latency_p95 <= 0.2, latency_p99 <= 1",
        ),
        ("The 3D shelf loads within 2 seconds", "latency <= 2"),
        ("The index is refreshed at least once per 10 minutes", "duration <= 600"),
        ("Sorting takes < 100ms for lists with < 50 rows", "latency <= 0.1"),
        ("Hosting costs under $40 a month", "count <= 40"),
        ("Transcription (30 s of audio) within 3 s", "latency <= 3"),
        ("Handles 500 shops and 9,000 tools", "count >= 500, count >= 9000"),
        ("99.5% uptime between 8:00 and 18:00", "availability >= 99.5"),
        ("RPO: under 1 day; under 1 hour with archiving", "rpo <= 86400, rpo <= 3600"),
        ("50 concurrent loans without waits exceeding 2 s", "concurrency >= 50, latency <= 2"),
        ("Search without a cache under 2 s", "latency <= 2"),
        ("The API is ready within 10 s of a cold start", "duration <= 10"),
        ("Sync: 99% completed within 2 minutes", "duration_p99 <= 120"),
        ("0.5% failed requests", "error_rate <= 0.5"),
        ("60 fps with 20+ shelves and 5,000+ tools", "count >= 60"),
        ("Coverage: loans 90%; the till 100%", "coverage >= 90, coverage >= 100"),
        ("Printing takes under 30 s per 20-page list", "duration <= 30"),
        ("Memory under 100 MB per worker", "size <= 100000000"),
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
        "RTO/RPO: 4h/1h/5min",
        "Works on Chrome 90+",
        "Adds a server when CPU exceeds 70%",
        "Alert when latency > 500ms",
        "Uptime is currently 99.2%",
        "TLS 1.0 and 1.1 are disabled",
        "Replies within 2 business days",
        "Cold start under half a second",
        "Deploys take at most twenty-five minutes",
        "CPU at 70%",
        "Uploads at least 5 MB/s",
        "Queries over 1 s are logged",
        "Runs for 24 hours without a leak",
        "Point-in-time recovery for 7 days",
        "4 hours of planned downtime a month",
        "24/7 support and SOC 2 Type II by Q3 2027",
    ];
    let report = read("reliability", &targets);
    assert_eq!(report["quantities"], json!([]));
    assert_eq!(
        Vec::from_iter(list(&report, "not_judged").iter().map(|entry| text(&entry["text"]))),
        targets
    );
}

#[test]
fn ids_and_remarks_are_no_scope_and_a_heading_is() {
    let targets = [
        "**NFR-PERF-3**: The API responds within 200 ms under normal load",
        "SC-001 [MVP]: 500 concurrent users without slowing down",
        "Checkout: p95 < 1s; p99 < 2s",
        "Sessions load within 2s",
        "Till: under 50 ms, 99.99% uptime",
        "Search takes 500 rps with p95 < 1s",
    ];
    let report = read("performance", &targets);
    let scopes =
        Value::from_iter(list(&report, "quantities").iter().map(|read| read["scope"].clone()));
    assert_eq!(
        scopes,
        json!([
            [],
            [],
            ["checkou"],
            ["checkou"],
            ["session"],
            ["til"],
            ["til"],
            ["search"],
            ["search"]
        ])
    );
}

#[test]
fn times_and_shares_of_different_things_are_never_compared() {
    for (target, pin) in [
        ("Nightly batch finishes in under 2 hrs", "Response time under 500 ms"),
        ("Nightly batch p95 < 2 hrs", "p95 < 500 ms"),
        ("Replication latency under 5 s", "Latency under 100 ms"),
        ("Pages load within 3 s", "Response time under 500 ms"),
        ("Finishes within 2 hours", "Response time under 500 ms"),
        ("Sessions expire after 24 hours", "Request timeout of 30 s"),
        ("Search reindexing within 20 minutes", "Search within 2 s"),
        ("Backup verification within 4 hours", "Backup within 1 hour"),
        ("Memory under 512 MB", "Worker memory under 100 MB"),
    ] {
        let sandbox = product(&[("performance", target)]);
        let report = sandbox.pins(&[("performance", pin)]).refine();
        assert_eq!(changes(&report), [format!("tightened high: {target}; {pin}")]);
    }
    let sandbox = product(&[("performance", "Response time under 500 ms")]);
    assert_eq!(changes(&sandbox.system("a", "Jobs finish within 2 hours.").refine()), NONE);
}

#[test]
fn a_figure_of_the_same_thing_is_compared_and_rewritten_in_place() {
    for (target, pin, after) in [
        ("Recovery within 4 hours", "RTO 1h", "Recovery within 1h"),
        ("RTO/RPO: 4h/1h", "RPO 5min", "RTO/RPO: 4h/5min"),
        ("RPO 15min", "RPO = 0", "RPO 0"),
        ("p50/p95 under 100/900 ms", "p95 < 0.3 s", "p50/p95 under 100/300 ms"),
        ("p50 < 1s; p95 < 2s", "p50/p95 under 1000/300 ms", "p50 < 1s; p95 < 300 ms"),
        ("Checkout completes within 10 s", "Checkout within 2 s", "Checkout completes within 2 s"),
        ("Supports 1,000 tools", "Handles at least 5,000 tools", "Supports 5,000 tools"),
    ] {
        let report = product(&[("reliability", target)]).pins(&[("reliability", pin)]).refine();
        assert_eq!(changes(&report), [format!("tightened high: {after}")]);
    }
    let sandbox = product(&[("reliability", "Recovery within 4 hours")]);
    let report = sandbox.system("a", "RTO is 8 hours.").refine();
    assert_eq!(changes(&report), ["loosened mid: Recovery within 8 hours"]);
}

proptest::proptest! {
    #![proptest_config(seeded(40))]
    #[test]
    fn no_text_crashes_the_reader(words in proptest::collection::vec("([0-9.,]{1,5}|p9|TLS|WCAG|AA|RTO|uptime|%|ms|h|k|rps|nines|of|at|and|[-<+/(;é字]|sub|second|/|p50|RPO|x|:|per|when|NFR-|downtime|a month|bit| ){1,12}", 30)) {
        let texts: Vec<&str> = words.iter().map(String::as_str).collect();
        let sandbox = product_of(&format!("characteristics:\n  reliability:\n    targets: {}\n", json!(texts[..15])));
        let run = sandbox.epic("a", &texts[10..]).system("b", &texts[5..].join("\n\n")).run("profile . --format json");
        assert!(run.code != 2, "{}", run.stderr);
    }
}
