//! The phase that each task of a Markdown plan belongs to.

use gatewright_prose::Pattern;
use gatewright_source::markdown::Heading;

use crate::model::Plan;

/// A number, or one word and a number or letter: "2. Core", "Phase 3", "Étape B", "第2阶段".
static PHASE: Pattern =
    Pattern::exact(r"^[^0-9A-Za-z]*(?:[0-9]|[A-Za-z\x80-\xff]+\s+(?:[0-9]|[A-Z](?:[:.]|$)))");

pub(super) fn is_phase(title: &str) -> bool {
    PHASE.is_match(title)
}

/// A task's phase is the outermost numbered heading over it. Failing that, it is the outermost heading
/// that sets the task apart from some other.
pub(crate) fn assign(plan: &mut Plan) {
    let source = plan.source.clone();
    let headings_over = |index: usize| {
        let start = plan.tasks[plan.lineage(index).last().unwrap_or(index)].id.span.start();
        let above = source.markdown.headings_above(start);
        let mut chain: Vec<&Heading> = above.filter(|it| !it.span.contains(start)).collect();
        chain.reverse();
        chain
    };
    let chains: Vec<Vec<&Heading>> = (0..plan.tasks.len()).map(headings_over).collect();
    let (Some(first), Some(last)) = (chains.first(), chains.last()) else { return };
    let shared = first.iter().zip(last).take_while(|(a, b)| a.span == b.span).count();
    for (task, chain) in plan.tasks.iter_mut().zip(&chains) {
        let own = chain.get(shared..).unwrap_or_default();
        let phase = own.iter().find(|heading| is_phase(&heading.text)).or(own.first());
        let only_phase = || chain.iter().find(|it| it.level > 1 && is_phase(&it.text));
        task.group = phase.or_else(only_phase).map(|heading| heading.text.clone());
    }
}
