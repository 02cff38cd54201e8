use muster_testkit::Repo;

#[test]
fn a_commit_lands_on_top_of_whatever_the_remote_holds() {
    let repo = Repo::remote(&[("src/a.txt", "A\n")]);
    let pushed = repo.git(&["commit-tree", "main^{tree}", "-p", "main", "-m", "From elsewhere"]);
    repo.git(&["update-ref", "refs/heads/main", &pushed]);

    let commit = repo.commit("Add b", &[("b.txt", "B\n")]);

    assert_eq!(repo.head(), commit);
    assert_eq!(repo.subjects(), ["Add b", "From elsewhere", "Start"]);
    assert_eq!(repo.files(), ["b.txt", "src/a.txt"]);
    assert_eq!((repo.file("b.txt").as_deref(), repo.file("c.txt")), (Some("B\n"), None));
}

#[test]
fn a_folders_edits_stay_uncommitted() {
    let repo = Repo::folder(&[("a.txt", "A\n")]);

    repo.edit("a.txt", "Mine\n");
    repo.commit("Add b", &[("b.txt", "B\n")]);

    assert_eq!((repo.file("a.txt").unwrap(), repo.on_disk("a.txt").unwrap()), ("A\n".into(), "Mine\n".into()));
}
