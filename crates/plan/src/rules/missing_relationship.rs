use crate::related::related;
use crate::rules::prelude::*;
use gatewright_prose::words::plain;

rule! {
    RULE = "PLAN-MISSING-RELATIONSHIP", Medium,
    "A related spec has a foreign key to a table of this plan, and no task creates it",
    explanation: "The other feature will point at a table that was not built for it. The rule looks \
        in the specs beside the plan's own, for \"references\", \"foreign key\" or \"FK\" \
        before the name of a table that the plan creates. It runs in `plan check` and \
        `plan new`.",
    help: "Add the relationship to the contract, with the task that creates it.",
    confidence: Medium,
    bad: r#"
=== plan.json
⟨plan: "specs": {"tech": "specs/loans.md"}, "tasks": [{"spec_references": [{"spec": "tech", "requirement": "Keep a table of loans"}]}],
  "contract": {"entities": [{"name": "Loan", "type": "database",
  "table": "loans", "path": "db.sql", "key_fields": [], "created_by_task": "1"}]}⟩
=== specs/loans.md
# Loans
- Keep a table of loans
=== specs/fines.md
Fines are for late [loans](loans.md). `loan_id` references `loans`.
"#,
    good: r#"
=== plan.json
⟨plan: "specs": {"tech": "specs/loans.md"}, "tasks": [{"spec_references": [{"spec": "tech", "requirement": "Keep a table of loans"}]}],
  "contract": {"entities": [{"name": "Loan", "type": "database",
  "table": "loans", "path": "db.sql", "key_fields": [], "created_by_task": "1"}], "relationships": [
  {"from": "fines", "to": "loans", "type": "belongs_to", "created_by_task": "1"}]}⟩
=== specs/loans.md
# Loans
- Keep a table of loans
=== specs/fines.md
Fines are for late [loans](loans.md). `loan_id` references `loans`.
"#,
}

pub(crate) fn check(plans: &Plans<'_>, plan: &Plan, out: &mut Findings) {
    let tables: Vec<_> = plan
        .contract("entities")
        .iter()
        .filter_map(|entity| Some((entity, entity.filled("table")?)))
        .collect();
    let Some(map) = plans.map_before_building(plan).filter(|_| !tables.is_empty()) else { return };
    let own: Vec<(&str, &str)> =
        plan.specs.iter().map(|spec| (&*spec.source.path, spec.source.text.as_str())).collect();
    for other in related(plans.tree, &own) {
        let text = plain(&other.text);
        for &(entity, table) in
            tables.iter().filter(|(_, name)| map.tables.iter().all(|table| !table.is_called(name)))
        {
            let is_made = |item: &gatewright_source::data::Node| {
                let (from, to) =
                    (item.filled("from").unwrap_or(""), item.filled("to").unwrap_or(""));
                (to == table && text.contains(&plain(from)))
                    || (from == table && text.contains(&plain(to)))
            };
            let leads = [
                "references",
                "foreign key",
                "foreign key to",
                "foreign key to the",
                "fk",
                "fk to",
            ];
            if leads.iter().any(|lead| text.contains(&format!(" {lead}{}", plain(table))))
                && !plan.contract("relationships").iter().any(is_made)
            {
                out.report(
                    &RULE,
                    plan.at(entity.span_at("/table")),
                    format!(
                        "{} has a foreign key to `{table}`, and no task creates it",
                        other.path
                    ),
                );
            }
        }
    }
}
