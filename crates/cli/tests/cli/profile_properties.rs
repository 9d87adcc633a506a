//! What holds of every refinement, against a model of plain numbers.

use proptest::prelude::*;
use serde_json::Value;

use crate::profile_fixture::*;
use crate::sandbox::*;

/// Each metric's characteristic, name, and wordings from the loosest to the tightest.
const METRICS: [(&str, &str, [&str; 4]); 5] = [
    (
        "reliability",
        "availability",
        ["99% uptime", "three nines", "21.9 minutes of downtime a month", "99,99 % availability"],
    ),
    ("reliability", "rto", ["RTO 1 day", "RTO 4h", "an RTO of 90 minutes", "RTO 15min"]),
    (
        "performance_efficiency",
        "latency_p95",
        ["p95 < 2s", "0.5 s at the 95th percentile", "p95 under 200 milliseconds", "p95 50ms"],
    ),
    (
        "performance_efficiency",
        "throughput",
        ["6000 requests per minute", "500 rps", "1.5k req/s", "10,000 rps"],
    ),
    ("security", "tls_version", ["TLS 1.0", "TLS 1.1", "TLS 1.2", "TLS 1.3"]),
];
const VALUES: [[f64; 4]; 5] = [
    [99.0, 99.9, 99.95, 99.99],
    [86_400.0, 14_400.0, 5_400.0, 900.0],
    [2.0, 0.5, 0.2, 0.05],
    [100.0, 500.0, 1_500.0, 10_000.0],
    [1.0, 1.1, 1.2, 1.3],
];

/// For each metric, the rank of its wording, if it is there.
type Ranks = Vec<Option<usize>>;

fn ranks(share: f64) -> impl Strategy<Value = Ranks> {
    proptest::collection::vec(proptest::option::weighted(share, 0..4usize), METRICS.len())
}

fn said(ranks: &Ranks) -> Vec<(&'static str, &'static str)> {
    METRICS
        .iter()
        .zip(ranks)
        .filter_map(|((home, _, wordings), rank)| Some((*home, wordings[(*rank)?])))
        .collect()
}

fn targets(ranks: &Ranks) -> [(&'static str, String); 3] {
    ["reliability", "performance_efficiency", "security"].map(|home| {
        let own = said(ranks).into_iter().filter(|(other, _)| *other == home).map(|(_, text)| text);
        (home, std::iter::once("As agreed").chain(own).collect::<Vec<_>>().join("; "))
    })
}

fn lay_out(
    source: &Ranks,
    pins: &Ranks,
    systems: &[Ranks],
    epics: &[Ranks],
    names: [&str; 2],
) -> Sandbox {
    let sandbox = product(&targets(source).each_ref().map(|(home, text)| (*home, text.as_str())));
    sandbox.pins(&said(pins));
    let texts = |ranks| said(ranks).into_iter().map(|(_, text)| text).collect::<Vec<_>>();
    for (at, name) in names.into_iter().enumerate() {
        sandbox.system(name, &texts(&systems[at]).join("\n\n")).epic(name, &texts(&epics[at]));
    }
    sandbox
}

fn results(report: &Value) -> Ranks {
    let rank = |(at, (_, metric, _)): (usize, &(&str, &str, [&str; 4]))| {
        let value =
            list(report, "quantities").iter().find(|read| read["metric"] == *metric)?["value"]
                .as_f64()?;
        Some(VALUES[at].iter().position(|known| (known - value).abs() < 1e-9).unwrap())
    };
    METRICS.iter().enumerate().map(rank).collect()
}

proptest! {
    #![proptest_config(seeded(80))]
    #[test]
    fn a_refinement_agrees_with_the_model(source in ranks(0.8), pins in ranks(0.3), systems in [ranks(0.25), ranks(0.25)], epics in [ranks(0.3), ranks(0.3)]) {
        let ceiling = |at: usize| systems.iter().filter_map(|system| system[at]).min();
        let expected: Ranks = (0..METRICS.len()).map(|at| {
            let pinned = source[at].max(pins[at]);
            let capped = if at == 4 { pinned } else { pinned.map(|rank| rank.min(ceiling(at).unwrap_or(rank))) };
            capped.max(pins[at]).max(epics[0][at]).max(epics[1][at])
        }).collect();
        let sandbox = lay_out(&source, &pins, &systems, &epics, ["a", "b"]);
        if ceiling(4).is_some() && ceiling(4) < expected[4] {
            sandbox.run("profile .").expect(1, &["security_ratchet_violation"]);
            return Ok(());
        }
        let report = sandbox.refine();
        let refined = results(&report);
        prop_assert_eq!(&refined, &expected);
        prop_assert!(refined.len() >= pins.len() && refined.iter().zip(&pins).all(|(result, pin)| result >= pin) && refined[4] >= source[4]);

        for (home, mut target) in targets(&source) {
            for delta in list(&report, "deltas").iter().filter(|delta| delta["characteristic"] == home) {
                prop_assert_eq!(&delta["before"], &target);
                target = text(&delta["after"]).into();
            }
            let line = format!("  {home}:\n    relevance: high\n    target: \"{target}\"\n");
            prop_assert!(sandbox.read(REFINED).contains(&line));
        }

        prop_assert_eq!(results(&lay_out(&source, &pins, &systems, &epics, ["b", "a"]).refine()), refined);

        let body = |text: String| text.split("refined_from").next().unwrap().to_owned();
        let once = sandbox.read(REFINED);
        prop_assert_eq!(changes(&sandbox.write(SOURCE, &once).json("profile .")), NONE);
        prop_assert_eq!(body(sandbox.read(REFINED)), body(once));
    }
}
