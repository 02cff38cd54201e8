use muster_graphql::patch::DiffLineKind::{Added, Context, Hunk, Removed};
use muster_graphql::patch::{DiffLine, DiffLineKind, highlighted, lines};
use proptest::prelude::*;

use crate::highlight::unhurried;

#[test]
fn each_hunk_is_numbered_from_its_header() {
    let hunks = "@@ -3,2 +3,2 @@ fn a() -1 +9\n same\n-old\n+new\n@@ -20 +21,0 @@\n-gone\n";
    let expected = [
        (Hunk, None, None, "@@ -3,2 +3,2 @@ fn a() -1 +9"),
        (Context, Some(3), Some(3), "same"),
        (Removed, Some(4), None, "old"),
        (Added, None, Some(4), "new"),
        (Hunk, None, None, "@@ -20 +21,0 @@"),
        (Removed, Some(20), None, "gone"),
    ];
    assert_eq!(parsed(&lines(hunks)), expected);
}

#[test]
fn a_missing_last_newline_is_noted_and_takes_no_number() {
    let lines = lines("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n");
    assert_eq!(parsed(&lines)[1..], [(Removed, Some(1), None, "a"), (Added, None, Some(1), "a")]);
    assert!(lines[1].unterminated && !lines[2].unterminated);
}

#[test]
fn a_file_that_holds_a_patch_is_not_taken_for_one() {
    let expected = [(Added, None, Some(1), "++ b/x"), (Added, None, Some(2), "@@ -7 +7 @@")];
    assert_eq!(parsed(&lines("@@ -0,0 +1,2 @@\n+++ b/x\n+@@ -7 +7 @@\n"))[1..], expected);
}

#[test]
fn what_one_side_or_one_hunk_opens_does_not_colour_another() {
    let html = html("a.rs", "@@ -1,3 +1,2 @@\n-/* a\n b\n-c\n+/* d\n@@ -9 +8 @@ <T>\n e\n");
    assert_eq!(html[2..4], ["b", r#"<span class="hl-comment">c</span>"#]);
    assert_eq!(html[5..], ["@@ -9 +8 @@ &lt;T&gt;", "e"]);
}

#[test]
fn changed_words_are_marked_where_most_of_a_line_stays() {
    let html = html(
        "a",
        "@@ -1,2 +1,3 @@\n-the tea is très hot today\n-one thing\n+the tea is too cold today\n+quite another\n+more\n",
    );
    let marked = ["the tea is <mark>très hot</mark> today", "the tea is <mark>too cold</mark> today"];
    assert_eq!(html[1..], [marked[0], "one thing", marked[1], "quite another", "more"]);
}

#[test]
fn a_carriage_return_shows_unless_every_line_has_one() {
    assert_eq!(html("a", "@@ -1 +1,2 @@\n a\r\n+b\r\n")[1..], ["a", "b"]);
    assert_eq!(html("a", "@@ -1 +1 @@\n-a\n+a\r\n")[2], r#"a<mark><span class="hl-unseen">U+000D</span></mark>"#);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn both_sides_can_be_read_back_in_order(
        start in 1..100_000_u32,
        changes in prop::collection::vec(("[-+ ]", "[-+@ aé\\\\]{0,6}"), 0..20),
    ) {
        let body: String = changes.iter().map(|(marker, text)| format!("{marker}{text}\n")).collect();
        let hunks = format!("@@ -{start},9 +1,9 @@\n{body}");
        let side = |from: u32, without: &str| {
            (from..).zip(changes.iter().filter(|(marker, _)| marker != without).map(|(_, text)| text.as_str())).collect::<Vec<_>>()
        };

        let lines = lines(&hunks);
        let old: Vec<_> = lines.iter().filter_map(|line| Some((line.old_number?, &*line.text))).collect();
        let new: Vec<_> = lines.iter().filter_map(|line| Some((line.new_number?, &*line.text))).collect();
        prop_assert_eq!((old, new), (side(start, "+"), side(1, "-")));
    }

    #[test]
    fn no_line_of_any_text_is_lost(text in "(@@ -4294967295 \\+1|\n[-+]a é|[-+ é\r\n@]){0,30}") {
        prop_assert_eq!(html("a", &text).len(), text.lines().count());
    }
}

fn parsed(lines: &[DiffLine]) -> Vec<(DiffLineKind, Option<u32>, Option<u32>, &str)> {
    lines.iter().map(|line| (line.kind, line.old_number, line.new_number, &*line.text)).collect()
}

fn html(path: &str, hunks: &str) -> Vec<String> {
    highlighted([path; 2], hunks, unhurried()).into_iter().map(|line| line.html).collect()
}
