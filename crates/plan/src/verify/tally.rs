//! Which tests a runner's output says have run: pytest, unittest, cargo, nextest, Go, Node, Jest, Vitest, Mocha, Maven.

use std::collections::BTreeMap;

use gatewright_prose::Pattern;
use gatewright_workflow::Finished;

#[derive(Debug, Default)]
pub struct Tally {
    /// How many passed or failed, if the output says.
    pub count: Option<usize>,
    /// The last part of the name of each that passed or failed. A runner that is not verbose names few.
    names: Vec<String>,
    pub failed: Vec<String>,
    /// A test failed, and not only a build or a check around the tests.
    pub has_failure: bool,
}

/// Each has the groups `name` and `result`.
static NAMED: [Pattern; 8] = [
    Pattern::exact(r"^\S+::(?<name>\w+)(?:\[.*\])? (?<result>PASSED|FAILED)\b"),
    Pattern::exact(r"^(?:\[gw\d+\] \[.*?\] )?(?<result>PASSED|FAILED) [^\s\[]+::(?<name>\w+)"),
    Pattern::exact(r"^(?<name>\w+) \([\w.]+\) \.\.\. (?<result>ok|FAIL|ERROR)$"),
    Pattern::exact(
        r"^test (?:\S+ - )?(?:\S+::)?(?<name>\w*) ?(?:\(line \d+\) )?(?:- [a-z ]+)?\.\.\. (?<result>ok|FAILED)$",
    ),
    Pattern::exact(r"^(?<result>PASS|FAIL) \[.*\] .*[ :](?<name>\w+)$"),
    Pattern::exact(r"^--- (?<result>PASS|FAIL): (?<name>[^\s/]+) "),
    Pattern::exact(r"^(?<result>ok|not ok) \d+ - (?<name>[^#]+)$"),
    Pattern::exact(r"^(?<result>✓|✔|√|✕|✖|×) (?:.* > )?(?<name>.*?[^:])(?: \(?[\d.]+ ?m?s\)?)?$"),
];
static FAILED_IN_UNITTEST: Pattern = Pattern::exact(r"^(?:FAIL|ERROR): (\w+) \(");
/// A line that sums up a run. One that counts files starts otherwise.
static SUMMARY: Pattern = Pattern::exact(
    r"^(?:=* ?\d+ \w+.* in [\d.]+s|test result:|Tests:? +\d|Summary \[|\d+ (?:passing|failing))",
);
static PART: Pattern = Pattern::exact(r"^(?:.* )?(\d+) (passed|passing|failed|failing)\b");
static NODE: Pattern = Pattern::exact(r"^(?:#|ℹ) (pass|fail) (\d+)$");
static MAVEN: Pattern = Pattern::exact(
    r"Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$",
);
static UNITTEST: Pattern = Pattern::exact(r"^Ran (\d+) tests? in ");
static NOT_RUN_IN_UNITTEST: Pattern =
    Pattern::exact(r"^(?:OK|FAILED) \((?:.*?skipped=(\d+))?(?:.*?expected failures=(\d+))?");

fn number(digits: Option<&str>) -> usize {
    digits.and_then(|digits| digits.parse::<u32>().ok()).unwrap_or(0) as usize
}

fn without_colour(line: &str) -> String {
    let mut parts = line.split("\u{1b}[");
    let first = parts.next().unwrap_or("");
    let rest = parts.map(|part| part.split_once(char::is_alphabetic).map_or("", |(_, text)| text));
    [first].into_iter().chain(rest).collect()
}

impl Tally {
    pub fn of(run: &Finished) -> Self {
        Self::read(&format!("{}\n{}", run.stdout, run.stderr))
    }

    fn read(output: &str) -> Self {
        let (mut tally, mut in_go) = (Self::default(), 0);
        for line in output.lines().map(without_colour) {
            let line = line.trim();
            if tally.read_name(line).is_some() {
                in_go += usize::from(line.starts_with("--- "));
            } else {
                tally.read_count(line);
            }
        }
        // Go prints no sum, and names the tests that pass only under `-v`.
        if output.contains("=== RUN") {
            tally.add(in_go, 0);
        }
        tally.failed.sort();
        tally.failed.dedup();
        tally.has_failure |= !tally.failed.is_empty();
        tally
    }

    fn read_name(&mut self, line: &str) -> Option<()> {
        if let Some([_, Some(name)]) = FAILED_IN_UNITTEST.groups(line) {
            self.failed.push(name.into());
        }
        let pattern = NAMED.iter().find(|pattern| pattern.is_match(line))?;
        let group = |name| pattern.named_group(line, name);
        let name = group("name")?.to_owned();
        if !["PASSED", "PASS", "ok", "✓", "✔", "√"].contains(&group("result")?) {
            self.failed.push(name.clone());
        }
        self.names.push(name);
        Some(())
    }

    fn read_count(&mut self, line: &str) {
        if SUMMARY.is_match(line) {
            self.add(0, 0);
            for [_, count, word] in line.split([',', ';', '|']).filter_map(|part| PART.groups(part))
            {
                let has_failed = word.is_some_and(|word| word.starts_with("fail"));
                self.add(number(count), if has_failed { number(count) } else { 0 });
            }
        } else if let Some([_, word, count]) = NODE.groups(line) {
            self.add(number(count), if word == Some("fail") { number(count) } else { 0 });
        } else if let Some([_, all, failures, errors, skipped]) = MAVEN.groups(line) {
            self.add(
                number(all).saturating_sub(number(skipped)),
                number(failures) + number(errors),
            );
        } else if let Some([_, count]) = UNITTEST.groups(line) {
            self.add(number(count), 0);
        } else if let Some([_, skipped, expected]) = NOT_RUN_IN_UNITTEST.groups(line) {
            self.count =
                self.count.map(|all| all.saturating_sub(number(skipped) + number(expected)));
        }
    }

    fn add(&mut self, ran: usize, failed: usize) {
        *self.count.get_or_insert(0) += ran;
        self.has_failure |= failed > 0;
    }

    /// The names that ran more often here than in `later`, once for each time. `None` unless both name every test.
    pub fn missing_from(&self, later: &Self) -> Option<Vec<String>> {
        let names_all = |tally: &Self| tally.count.is_some_and(|count| tally.names.len() >= count);
        let mut left = BTreeMap::<&str, usize>::new();
        later.names.iter().for_each(|name| *left.entry(name).or_default() += 1);
        let is_missing = |name: &&String| {
            left.get_mut(name.as_str())
                .filter(|times| **times > 0)
                .map(|times| *times -= 1)
                .is_none()
        };
        (names_all(self) && names_all(later))
            .then(|| self.names.iter().filter(is_missing).cloned().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    #[test]
    fn each_runner_is_read() {
        let cases = [
            (
                "t.py::A::a[1 2] PASSED [ 50%]\nt.py::b SKIPPED (x)\n=== 1 passed, 1 skipped in 0.01s ===",
                Some(1),
                "a",
                false,
            ),
            (
                "FAILED t.py::a - x\n\u{1b}[31m1 failed\u{1b}[0m, 12 passed, 1 xfailed in 0.1s",
                Some(13),
                "a",
                true,
            ),
            (
                "a (t.A.a) ... ok\nb (t.A.b) ... skipped 'x'\nRan 2 tests in 0.0s\nOK (skipped=1)",
                Some(1),
                "a",
                false,
            ),
            (
                "test m::a ... ok\ntest m::b ... ignored\ntest result: ok. 1 passed; 0 failed; 1 ignored",
                Some(1),
                "a",
                false,
            ),
            (
                "test src/lib.rs - m::a (line 3) ... ok\ntest result: ok. 1 passed; 0 failed",
                Some(1),
                "a",
                false,
            ),
            ("=== RUN   A\n--- FAIL: A (0.00s)\n    --- FAIL: A/b (0.00s)", Some(1), "A", true),
            ("ok  \tshop\t0.1s\nFAIL\tcart [build failed]", None, "", false),
            ("ok 1 - adds up\nok 2 - b # SKIP\n# pass 1\n# fail 0", Some(1), "adds up", false),
            (
                "  ✓ adds up (2 ms)\nTest Suites: 1 passed, 1 total\nTests:       1 passed, 1 total",
                Some(1),
                "adds up",
                false,
            ),
            (" Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)", Some(3), "", true),
            ("  2 passing (4ms)\n  1 failing", Some(3), "", true),
            (
                "Tests run: 3, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 1 s\n[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1",
                Some(2),
                "",
                false,
            ),
        ];
        for (output, count, names, has_failure) in cases {
            let tally = Tally::read(output);
            assert_eq!(
                (tally.count, &*tally.names.join(","), tally.has_failure),
                (count, names, has_failure),
                "{output}"
            );
        }
    }
}
