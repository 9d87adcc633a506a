//! Each way of reading, as a table of wordings.

use gatewright_prose::quote::{Misquote, Quotable};
use gatewright_prose::stems::stem;
use gatewright_prose::{Pattern, negation, nothing, sentences, words};

/// Fails with every line of `table` of which `holds` is not true.
#[track_caller]
fn each(table: &str, holds: impl Fn(&str) -> bool) {
    let lines = table.trim().lines().map(|line| line.trim().replace('¶', "\n"));
    assert_eq!(lines.filter(|line| !holds(line)).collect::<Vec<_>>(), [""; 0]);
}

/// The fault of the part in square brackets, as a quote from the whole.
fn fault(line: &str) -> Option<Misquote> {
    Quotable::new(&line.replace(['[', ']'], "")).fault(line.split(['[', ']']).nth(1).unwrap())
}

#[test]
fn contractions_are_opened() {
    let table = "
        Don’t, DON'T or dont => do not do not or do not
        It can't, cannot and won't => it can not can not and will not
        We're sure it's the users' 'paint' => we are sure it is the users paint
        I want Ada's => i want adas
        不要删 => 不 要 删";
    each(table, |line| {
        line.split_once(" => ").is_some_and(|(text, opened)| words::opened(text) == opened)
    });
}

#[test]
fn forms_of_a_word_share_a_stem() {
    let table = "
        query queries queried
        run runs running
        configure configured configuration
        access accesses";
    each(table, |line| {
        line.split(' ').all(|word| stem(word) == stem(line.split(' ').next().unwrap()))
    });
    assert_ne!(stem("access"), stem("accessible"));
}

#[test]
fn sentences_end_where_marked() {
    let table = "
        Save it. |Then stop! |Why?
        Use a tool, e.g. Git. |**Stop.** |Read the envs. |Done
        Version 1.2 takes approx. 5 s
        保存。|停止";
    each(table, |line| {
        let (text, parts) = (line.replace('|', ""), line.split('|').collect::<Vec<_>>());
        sentences::split(&text) == parts
            && sentences::count(&text.replace('*', "")) == parts.len()
            && text[sentences::start(&text, text.len())..].trim() == parts[parts.len() - 1]
    });
    assert_eq!(sentences::split("Run `a. b` now"), ["Run `a. b` now"]);
    assert_eq!(sentences::rest("it, e.g. now. Then"), "it, e.g. now");
    assert_eq!(
        Vec::from_iter(sentences::statements("a; max. 2 s.\nb. c")),
        ["a", "max. 2 s", "b", "c"]
    );
}

#[test]
fn a_quote_must_keep_its_negation() {
    let table = "
        It must not [upload the file].
        It mustn’t ever [upload the file].
        I don't want it to [upload the file].
        It must never, under any circumstances, [upload the file].
        It must not (for now) [upload the file].
        It must not log, [store the file] or upload it.
        It must not store the file, print it, or [upload the file].
        It must not copy and [upload the file].
        It must not¶[upload the file].
        It must never:¶¶- log names¶- [upload the file]
        No [data leaves the laptop].
        Nothing [is sent to a server].
        Under no circumstances should it [upload the file].
        It works without [uploading the file].
        It must not run [without a password].
        It no longer [uploads the file].
        Avoid [uploading the file].
        It prints the file instead of [uploading the file].
        We are a non-[profit group].
        [Uploading the file] isn't allowed.
        [Uploading the file] is strictly forbidden.
        [Uploading the file]: no.
        [Guests can] not see it.
        [Guests can]'t see it.
        Es darf nicht [die Datei hochladen].
        程序不会[上传文件]。";
    each(table, |line| fault(line) == Some(Misquote::CutsNegation));
}

#[test]
fn a_quote_must_keep_its_numbers_whole() {
    let table = "
        [It handles up to 1],000 rows.
        [It handles up to 10] 000 rows.
        [It handles up to 5] million rows.
        [It handles twenty]-five rows.
        It takes 1,[5 seconds].
        It takes 0.[5 seconds].
        It takes .[5 seconds].
        It takes 10-[20 seconds].
        It works at -[5 degrees].
        [最多处理1]万行";
    each(table, |line| fault(line) == Some(Misquote::CutsNumber));
}

#[test]
fn a_negation_or_a_number_elsewhere_leaves_a_quote_whole() {
    let table = "
        It must [not upload the file].
        No ads. [It runs offline].
        No ads¶[Runs on a laptop]¶Never crashes
        No, [it runs offline].
        It must not upload, and [it runs offline].
        It has no login and [stores the file] locally.
        It doesn't upload but [stores the file].
        If there is no network, [keep the file].
        It not only [stores the file], it prints it.
        Don't forget to [store the file].
        A tool with no login that [splits the bill].
        People without an account [can see the report].
        A no-code tool [for small shops].
        It exports CSV (not PDF) [for small shops].
        It takes not more than [200 ms].
        [The response time] is not more than 200 ms.
        [Send the report] no later than Friday.
        [It deploys daily] with no downtime.
        [It runs offline], not in the cloud.
        [It runs offline] and does not upload.
        [It runs offline] so it isn't slow.
        Never [run it] twice. Always run it.
        [It handles 1,000 rows], 5 at a time.
        [It needs version 2]. 5 people use it.
        Limits:¶- [5 seconds] a page
        程序[保存文件]。";
    each(table, |line| fault(line).is_none());
    let source = Quotable::new("It doesn’t\nUPLOAD files");
    assert!(
        source.holds("does not upload") && !source.holds("files") && !source.holds("it uploads")
    );
}

#[test]
fn a_phrase_is_affirmed_unless_a_negation_applies() {
    let says =
        |line: &str| negation::affirms(line, &["delete"]) && negation::affirms(line, &["test*"]);
    each("delete the tests\ndelete the tests that are no longer needed", says);
    let table = "
        don’t delete the tests
        you cannot delete any test
        delete the parser but not the tests
        delete the parser without changing any of the old tests";
    each(table, |line| !says(line));
}

#[test]
fn an_answer_that_says_there_is_none_gives_none() {
    let gives_none = |line: &str| nothing::gives_none(line, "plan mitigation mitigate fallback");
    let table = "
        TBC
        N/A
        To be confirmed with the legal team
        We don’t have a plan.
        There isn't one.
        Not mitigated.
        None at this stage; we accept the risk.
        We'll figure it out later.
        Nothing can be done about this.
        No fallback exists if the vendor closes.
        We have no real plan for leaving SQLite.
        A plan for leaving SQLite doesn't exist yet.
        We haven't looked into security.";
    each(table, gives_none);
    let table = "
        No card is stored.
        Never log amounts.
        None of the data leaves the laptop.
        No plan yet, but we export to CSV each night.
        Not needed: the data can be exported.
        The fallback is a CSV export that needs no server.
        Migrate with no downtime through dual writes.
        每晚导出数据";
    each(table, |line| !gives_none(line));
    each("(none)\nNot set\nNothing so far", nothing::is_none);
    each("Who is it for?\nNo plan for backups exists", |line| !nothing::is_none(line));
}

#[test]
fn a_pattern_for_wording_is_loose_and_an_exact_one_is_not() {
    let text = "Skip  **review**, skip review";
    let found =
        |pattern: Pattern| Vec::from_iter(pattern.find_iter(text).map(|span| span.of(text)));
    assert_eq!(found(Pattern::new("skip review")), ["Skip  **review", "skip review"]);
    assert_eq!(found(Pattern::exact("skip review")), ["skip review"]);
    assert_eq!(Pattern::exact("T([0-9]+)").groups("see T12"), Some([Some("T12"), Some("12")]));
}
