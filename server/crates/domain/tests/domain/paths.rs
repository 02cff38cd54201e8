use muster_domain::paths::Pattern;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn a_pattern_covers_what_its_author_would_expect() {
    let cases = [
        ("src/cart", "src/cart/total.rs", true),
        ("src/cart", "src/cartoon.rs", false),
        ("README.md", "docs/README.md", false),
        ("*.md", "docs/deep/notes.md", true),
        ("/*.md", "docs/notes.md", false),
        ("docs/*", "docs/a/b.png", true),
        ("src/*.rs", "src/a/b.rs", false),
        ("src/**/*.{ts,tsx}", "src/a/b/c.tsx", true),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
        ("app/[id]/page.tsx", "app/i/page.tsx", false),
        ("文档/?.md", "文档/说.md", true),
        ("**", ".github/workflows/ci.yml", true),
        ("notes.txt", "*", false),
    ];
    for (pattern, path, covered) in cases {
        assert_eq!(Pattern::new(pattern).covers(path), covered, "{pattern} and {path}");
    }
}

#[test]
fn patterns_overlap_only_where_a_file_could_be_in_both() {
    let cases = [
        ("src", "src/a/b.rs", true),
        ("**/*.rs", "src/cart", true),
        ("*.md", "src/cart.rs", false),
        ("*.md", "*.rs", false),
        ("src/*.rs", "src/*_test.*", true),
        ("src/a*", "src/b*", false),
        ("v1.2", "v1.2/a.rs", true),
        ("{web,api}/x", "api", true),
    ];
    for (one, other, overlapping) in cases {
        assert_eq!(Pattern::new(one).overlaps(&Pattern::new(other)), overlapping, "{one} and {other}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn two_patterns_that_cover_one_file_overlap_both_ways(one in PATTERN, other in PATTERN, path in "([ab]/){0,2}[ab]{1,2}\\.[xy]") {
        let (one, other) = (Pattern::new(&one), Pattern::new(&other));
        prop_assert_eq!(one.overlaps(&other), other.overlaps(&one));
        prop_assert!(!(one.covers(&path) && other.covers(&path)) || one.overlaps(&other));
    }

    #[test]
    fn any_text_is_a_pattern(pattern in "[a{},*?/\\PC]{0,40}", path in "[^{}*?/]{1,10}") {
        prop_assert!(Pattern::all(&[&pattern, &path]).covers(&path));
    }
}

const PATTERN: &str = r"((a|b|\*|\*\*|\{a,b\})/){0,2}(a|b|\*|\*\*|[ab?*]{1,2}\.[xy*])";
