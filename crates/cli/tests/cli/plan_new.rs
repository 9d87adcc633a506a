//! `plan new`, with the example's answers as they were given and with faults put in.

use serde_json::{Value, json};

use crate::lending::{answer, copy_of};
use crate::preflight_fixture::{self, objections, open_ids, submit_to};
use crate::profile_fixture;

const FEATURE: &str = "plan new --product specs/product.md --tech specs/tech.md";

fn context(state: &Value) -> &Value {
    &state["requests"][0]["context"]
}

fn refused_for(command: &str, answer: &Value) -> Vec<String> {
    let sandbox = copy_of("before");
    sandbox.run(command).expect(3, &[]);
    let found = objections(&submit_to(&sandbox, "plan-1", answer).json());
    assert!(!sandbox.root.join("plan.json").exists());
    found
}

#[test]
fn the_recorded_answers_give_plans_that_pass() {
    for (command, name) in [("plan new --defects defects", "defects"), (FEATURE, "feature")] {
        let sandbox = copy_of("before");
        sandbox.run(command).expect(3, &["# Plan the work"]);
        submit_to(&sandbox, "plan-1", &answer(name)).expect(0, &["planned"]);
        sandbox.run("plan check plan.json").expect(0, &[]);
        if name == "feature" {
            assert_eq!(sandbox.read("plan.json"), copy_of("built").read("plan.json"));
        }
        sandbox.run(command).expect(2, &["plan.json"]);
    }
}

#[test]
fn the_architect_is_shown_what_exists() {
    let state = copy_of("before").json(FEATURE);
    let code = &context(&state)["code"];
    assert_eq!(code["alignment"][0]["missing_fields"], json!(["renewal_count"]));
    assert!(code["source"].to_string().contains("executescript"), "{code}");
}

#[test]
fn a_faulty_plan_comes_back() {
    let mut plan = answer("feature");
    plan["tasks"][0]["depends_on"] = json!(["2"]);
    assert!(refused_for(FEATURE, &plan)[0].starts_with("PLAN-CYCLE"));
    let mut plan = answer("feature");
    plan["tasks"][1]["spec_references"].as_array_mut().unwrap().remove(1);
    assert!(refused_for(FEATURE, &plan)[0].starts_with("PLAN-UNCOVERED-REQUIREMENT"));
    let mut plan = answer("feature");
    plan["tasks"][0]["title"] = json!("Create the `Loan` class");
    plan["tasks"][0]["description"] = json!("Create a new class `Loan` in lending/loans.py.");
    assert_eq!(refused_for(FEATURE, &plan), ["PLAN-RECREATES-EXISTING /tasks/0/description"]);
    let mut plan = answer("defects");
    plan["tasks"][1]["files_touched"] = json!(["lending/calendar.py"]);
    assert!(refused_for("plan new --defects defects", &plan)[0].contains("F8"));
}

#[test]
fn a_critical_issue_stops_for_the_person_whose_ruling_goes_to_the_architect() {
    let sandbox = copy_of("before");
    sandbox.run(FEATURE);
    let issue = json!({"severity": "critical", "issue": "The specs disagree on the limit."});
    let stop = json!({"validation": [issue], "tasks": [], "contract": {"entities": []}});
    assert_eq!(open_ids(&submit_to(&sandbox, "plan-1", &stop).json()), ["critical"]);
    assert!(!sandbox.root.join("plan.json").exists());
    let state = sandbox.json("decide plan-1 critical resolve --detail twice");
    assert_eq!(context(&state)["rulings"][0]["ruling"], "twice");
    submit_to(&sandbox, "plan-1", &answer("feature")).expect(0, &["planned"]);
}

#[test]
fn a_later_phase_goes_on_from_the_earlier_one() {
    let sandbox = copy_of("before");
    let (mut first, mut second) = (answer("feature"), answer("feature"));
    for (plan, keep, id) in [(&mut first, 0, "1"), (&mut second, 1, "2")] {
        plan["tasks"] = json!([plan["tasks"][keep]]);
        for list in ["entities", "relationships"] {
            plan["contract"][list]
                .as_array_mut()
                .unwrap()
                .retain(|item| item["created_by_task"] == id);
        }
    }
    first["deferred"] = second["tasks"][0]["spec_references"].clone();
    assert!(refused_for(FEATURE, &first).contains(&"PLAN-INVALID /deferred".into()));
    sandbox.run(&format!("{FEATURE} --phase 1"));
    submit_to(&sandbox, "plan-1", &first).expect(0, &["--phase 2", "phase-1.plan.json"]);
    let state = sandbox.json(&format!("{FEATURE} --phase 2"));
    assert_eq!(context(&state)["phase"]["first_task_id"].to_string().trim_matches('"'), "2");
    let mut repeated = second.clone();
    repeated["tasks"][0]["id"] = json!("1");
    let found = objections(&submit_to(&sandbox, "plan-2", &repeated).json());
    assert!(found.iter().any(|found| found.contains("DUPLICATE")), "{found:?}");
    submit_to(&sandbox, "plan-2", &second).expect(0, &["phase-2.plan.json"]);
    sandbox.run("plan check phase-2.plan.json").expect(0, &[]);
}

#[test]
fn a_preflight_must_be_approved_and_its_criteria_planned() {
    let slug = preflight_fixture::FOLDER.rsplit('/').next().unwrap();
    let start = |step: &str| {
        let sandbox = preflight_fixture::at(step);
        for (path, bytes) in copy_of("before").tree("") {
            sandbox.write(&path, bytes);
        }
        (sandbox.run(&format!("{FEATURE} --preflight {slug}")), sandbox)
    };
    let (run, sandbox) = start("end");
    run.expect(3, &["preflight_criteria", "AC-001"]);
    submit_to(&sandbox, "plan-1", &answer("feature"))
        .expect(3, &["no task cites the preflight's AC-001"]);
    let purpose = format!("{}/PREFLIGHT_PURPOSE.json", preflight_fixture::FOLDER);
    sandbox.write(&purpose, sandbox.read(&purpose).replacen("the ", "a ", 1));
    sandbox.run(&format!("{FEATURE} --preflight {slug}")).expect(1, &[slug]);
}

#[test]
fn tiers_targets_and_the_budget_shape_the_request() {
    let sandbox = copy_of("before");
    profile_fixture::write_refined(&sandbox, "product");
    sandbox.write("gatewright.toml", "[models]\nsupport = \"small\"\nplanning = \"large\"\n");
    let state = sandbox.json(&format!("{FEATURE} --profile product"));
    assert!(context(&state)["quality_targets"].to_string().contains("99.9"));
    assert_eq!(context(&state)["model_tiers"]["planning"], "large");
    let mut plan = answer("feature");
    submit_to(&sandbox, "plan-1", &plan).expect(3, &["PLAN-UNCOVERED-TARGET", "99.9"]);
    let targets = context(&state)["quality_targets"].as_object().unwrap().values();
    let waived = |target| json!({"target": target, "reason": "Renewals add no service."});
    plan["waived_targets"] = targets.flat_map(|own| own.as_array().unwrap()).map(waived).collect();
    submit_to(&sandbox, "plan-1", &plan).expect(0, &["Waived", "Renewals add no service."]);
    assert!(sandbox.read("plan.json").contains("\"agent_model\": \"small\""));
    let tight = copy_of("before").json(&format!("{FEATURE} --budget 900"));
    assert!(context(&tight)["left_out"].to_string().contains("source"), "{}", context(&tight));
    assert_eq!(&context(&tight)["specs"], crate::sandbox::field(context(&state), "specs"));
}

#[test]
fn with_no_product_spec_the_plan_says_so() {
    let sandbox = copy_of("before");
    sandbox.run("plan new").expect(2, &["--product"]);
    sandbox.run("plan new --tech specs/tech.md").expect(3, &[]);
    let mut plan = answer("feature");
    submit_to(&sandbox, "plan-1", &plan).expect(3, &["PLAN-UNKNOWN-SPEC-REFERENCE"]);
    plan["tasks"][1]["spec_references"].as_array_mut().unwrap().retain(|one| one["spec"] == "tech");
    submit_to(&sandbox, "plan-1", &plan).expect(0, &[]);
    assert!(sandbox.read("plan.json").contains("There is no product spec"));
}
