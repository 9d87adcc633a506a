use crate::rules::prelude::*;

rule! {
    RULE = "MAINT-ASSET-EXPIRED", Medium, "An asset is past its `expires_at`",
    explanation: "Its owner said that it should not be trusted after this date. The rule runs \
        where Renma's config or metadata is used, and goes by today's date in UTC.",
    help: "Review the file, then move the date or retire the file.",
    topics: &[Freshness],
    bad: "
=== contexts/prices.md
---
id: prices
expires_at: 2020-01-31
---
",
    good: "
=== contexts/prices.md
---
id: prices
expires_at: 2999-01-31
---
",
}

pub(crate) fn check(workspace: &Workspace<'_>, document: &Document, out: &mut Findings) {
    if let Some((date, span)) = document.governed_date("expires_at")
        && date < workspace.settings.today
        && !document.is_inactive()
    {
        out.report(&RULE, document.at(span), format!("this expired on {date}"));
    }
}
