use muster_graphql::patch::DiffLineKind::{Added, Context, Hunk, Removed};
use muster_graphql::patch::{DiffLineKind, lines};
use proptest::prelude::*;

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
    assert_eq!(parsed(hunks), expected);
}

#[test]
fn a_missing_last_newline_is_noted_and_takes_no_number() {
    let note = "\\ No newline at end of file";
    let hunks = format!("@@ -1 +1 @@\n-a\n{note}\n+a\n");
    assert_eq!(parsed(&hunks)[2..], [(Hunk, None, None, note), (Added, None, Some(1), "a")]);
}

#[test]
fn a_file_that_holds_a_patch_is_not_taken_for_one() {
    let expected = [(Added, None, Some(1), "++ b/x"), (Added, None, Some(2), "@@ -7 +7 @@")];
    assert_eq!(parsed("@@ -0,0 +1,2 @@\n+++ b/x\n+@@ -7 +7 @@\n")[1..], expected);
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
        let old: Vec<_> = lines.iter().filter_map(|line| Some((line.old_number?, line.text))).collect();
        let new: Vec<_> = lines.iter().filter_map(|line| Some((line.new_number?, line.text))).collect();
        prop_assert_eq!((old, new), (side(start, "+"), side(1, "-")));
    }

    #[test]
    fn no_line_of_any_text_is_lost(text in "(@@ -4294967295 \\+1|[-+ é\n@]){0,30}") {
        prop_assert_eq!(lines(&text).len(), text.lines().count());
    }
}

fn parsed(hunks: &str) -> Vec<(DiffLineKind, Option<u32>, Option<u32>, &str)> {
    lines(hunks).into_iter().map(|line| (line.kind, line.old_number, line.new_number, line.text)).collect()
}
