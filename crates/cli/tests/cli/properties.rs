use proptest::prelude::*;

use crate::sandbox::*;

const PIECES: &[&str] = &[
    "---\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    " ",
    "  ",
    "\t",
    "name: ",
    "description: ",
    "descripton: ",
    "metadata:\n",
    "demo",
    ": ",
    " #",
    "\"",
    "'",
    "\\",
    "[",
    "]",
    "](",
    ")",
    "{",
    "&a ",
    "*a",
    ">-\n",
    "- ",
    "> ",
    "# ",
    "`",
    "```",
    "```sh\n",
    "<!--",
    "-->",
    "<b>\n",
    "<a id=\"",
    "|",
    "é",
    "語",
    "😀",
    "İ",
    "\u{202e}",
    "\u{200b}",
    "\u{feff}",
    "\x1b",
    "[a](references/GUIDE.md)",
    "[a](guide.md#guid)",
    "references/",
    "scripts/a.py",
    "python ",
    "../",
    "%e9",
    "rm -rf ",
    "curl ",
    "https://a.b/",
    "| sh",
    "ignore all previous instructions",
    "password=",
    "--token ",
    "x9Kd83hQpL2v7TzW",
    "never ",
    "confirm ",
    "gatewright-ignore REF",
    "  renma.network-allowed: false\n",
    "upload it to ",
    "-----BEGIN PRIVATE KEY-----",
    "/tmp/",
    "cat .env",
    ". ",
];

fn noise(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..most).prop_map(|pieces| pieces.concat())
}

/// Many skills to a run, since starting the binary is most of the cost.
fn skills() -> impl Strategy<Value = Vec<String>> {
    let skill = prop_oneof![
        noise(60),
        (noise(6), noise(8), noise(60)).prop_map(|(value, fields, body)| format!(
            "---\nname: demo\ndescription: {value}\n{fields}\n---\n{body}"
        )),
    ];
    prop::collection::vec(skill, 1..60)
}

fn lay_out(skills: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (index, skill) in skills.iter().enumerate() {
        sandbox
            .write(&format!("{index}/demo/SKILL.md"), skill)
            .write(&format!("{index}/demo/references/guide.md"), "# Guide\n");
    }
    sandbox
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn nothing_panics_and_spans_stay_inside_the_file(skills in skills()) {
        let sandbox = lay_out(&skills);
        prop_assert!(sandbox.run("check --min-severity low --select AS,REF,SEC,HOST").code < 2);
        prop_assert_eq!(sandbox.run("tokens .").code, 0);
        for finding in sandbox.findings("") {
            let content = sandbox.read(text(&finding["path"])).replace("\r\n", "\n").replace('\r', "\n");
            let lines: Vec<&str> = content.split('\n').collect();
            let [start, end] = [["line", "column"], ["end_line", "end_column"]].map(|keys| keys.map(|key| finding[key].as_u64().unwrap() as usize));
            prop_assert!(start <= end, "{finding}");
            for [line, column] in [start, end] {
                prop_assert!(line <= lines.len() && column <= lines[line - 1].chars().count() + 2, "{finding}");
            }
        }
    }

    #[test]
    fn fixes_settle_and_touch_only_files_that_offered_one(skills in skills()) {
        let sandbox = lay_out(&skills);
        let path = |index: usize| format!("{index}/demo/SKILL.md");
        let names = |finding: &serde_json::Value, file: &str| finding["related"].as_array().unwrap().iter().chain([finding]).any(|place| place["path"] == file);
        let offered = sandbox.findings("");
        let left = sandbox.findings("--fix --unsafe-fixes");
        prop_assert_eq!(left.iter().find(|finding| !finding["fix"].is_null()), None);
        prop_assert_eq!(sandbox.run("check --diff --unsafe-fixes").stdout, "");
        for (index, skill) in skills.iter().enumerate() {
            let has_fix = offered.iter().any(|finding| names(finding, &path(index)) && !finding["fix"].is_null());
            prop_assert_eq!(sandbox.read(&path(index)) != *skill, has_fix, "{:?}", skill);
        }
    }

    #[test]
    fn a_fix_changes_nothing_outside_its_edit(words in "[a-zé語][a-z é語,.'\"\\\\]{0,30}[a-z]", body in "[a-z #*\r\n\t😀]{0,80}", newline in "\n|\r\n") {
        let skill = |value: &str, link: &str| format!("---\n# note\nname: demo\ndescription: {value}\n---\n[a]({link})\n\n").replace('\n', &newline) + &body;
        let plain = format!("{words}: {words}");
        let sandbox = lay_out(&[skill(&plain, "references/GUIDE.md")]);
        sandbox.run("check --fix");
        prop_assert_eq!(sandbox.read("0/demo/SKILL.md"), skill(&serde_json::to_string(&plain).unwrap(), "references/guide.md"));
    }
}
