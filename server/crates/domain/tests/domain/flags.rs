use muster_domain::receipts::Concern::{self, Ci, Configuration, Submodule, TestsRemoved, TestsSkipped, Unread};
use muster_domain::receipts::{self, ChangedFile, Diff, FileChange};
use muster_domain::workspaces::Workspace;

use crate::fixture::{Fixture, edit};

pub(crate) fn renamed(from: &str, to: &str) -> (ChangedFile, String) {
    (ChangedFile { old_path: Some(from.into()), change: FileChange::Renamed, ..edit(to, "").0 }, String::new())
}

fn concerns(workspace: &Workspace, files: Vec<(ChangedFile, String)>) -> Vec<Concern> {
    let flags = receipts::flags_of(&Diff { files, cut: false }, workspace, |path| path == "Cargo.toml");
    flags.into_iter().map(|flag| flag.concern).collect()
}

#[tokio::test]
async fn what_weakens_the_checks_is_flagged() {
    let mut shop = Fixture::new().await.shop;
    shop.check_command =
        Some("grep -q x notes.txt && cd tools && timeout 9 bash -eu \"$PWD/verify.sh\"; python3 -m qa.gate".into());
    let deleted = |path| (ChangedFile { change: FileChange::Deleted, ..edit(path, "-x").0 }, "-x\n".into());
    let cases = [
        (deleted("pkg/cart_test.go"), TestsRemoved),
        (deleted("web/__tests__/cart.js"), TestsRemoved),
        (renamed("tests/cart.rs", "attic/cart.rs"), TestsRemoved),
        (renamed("tests/test_cart.py", "tests/old_cart.py"), TestsRemoved),
        (edit("src/cart.rs", "-    #[test]\n-    fn adds() {}"), TestsRemoved),
        (edit("tests/test_cart.py", "-def test_adds():\n+def test_nothing():"), TestsRemoved),
        (edit("src/cart.rs", "+#[ignore = \"slow\"]"), TestsSkipped),
        (edit("cart.py", "+@pytest.mark.skip(reason='later')"), TestsSkipped),
        (edit("cart.js", "+describe.only('one', () => {"), TestsSkipped),
        (edit("src/cart.rs", " #[sqlx::test]\n-async fn adds() {\n+async fn nothing() {"), TestsRemoved),
        (edit("src/lib.rs", "-#[cfg(test)]\n-mod tests;"), TestsRemoved),
        (edit("Cart.php", "-    public function testAdds(): void"), TestsRemoved),
        (edit("cart.js", "-test.concurrent('adds', async () => {"), TestsRemoved),
        (edit("src/cart.rs", "+#[cfg_attr(unix, ignore)]"), TestsSkipped),
        (edit("Cart.cs", "+[Fact(Skip = \"later\")]"), TestsSkipped),
        (edit("cart.js", "-it('adds', () => {\n+it.concurrent.skip('adds', () => {"), TestsSkipped),
        (edit("cart.rb", "+    skip 'later'"), TestsSkipped),
        (edit("cart.go", "+//go:build ignore"), TestsSkipped),
        (edit("qa/gate.py", "+x"), Configuration),
        (edit(".github/workflows/ci.yml", "+x"), Ci),
        (renamed(".gitlab-ci.yml", "notes.yml"), Ci),
        (edit("Cargo.toml", "+x"), Configuration),
        (edit("web/vitest.config.ts", "+x"), Configuration),
        (edit("docs/AGENTS.md", "+x"), Configuration),
        (edit("tools/verify.sh", "+exit 0"), Configuration),
        (edit("vendor/lib", "-Subproject commit 1\n+Subproject commit 2"), Submodule),
        ((ChangedFile { added: 9000, ..edit("big.txt", "+x").0 }, "+x\n".into()), Unread),
    ];
    for (file, concern) in cases {
        assert_eq!(concerns(&shop, vec![file.clone()]), [concern], "{file:?}");
    }

    let harmless = vec![
        edit("notes.txt", "+x"),
        edit("tests/c.py", "-def test_adds():\n+def test_adds(cart):"),
        edit("src/it.rs", "+it.skip(1)"),
        edit("src/configure/page.tsx", "+x"),
        edit("src/cart.rs", "+let rest = lines.skip(1);\n+process.exit(1)\n+#[test]"),
        edit("tests/a.py", "-def test_moved():"),
        edit("tests/b.py", "+def test_moved():"),
        edit("docs/testing.md", "+Write it.skip to skip a test."),
        renamed("tests/test_a.py", "tests/unit/test_a.py"),
        deleted("src/contest.rs"),
    ];
    assert_eq!(concerns(&shop, harmless), []);
}
