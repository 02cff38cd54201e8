use muster_workbench::{CommitId, Error, Landing, MergeStyle};

use crate::world::{World, run};

const PATH: &str = "libs/子 module";

#[tokio::test]
async fn a_submodule_outlasts_snapshots_and_conflicts() {
    let world = world().await;
    let (checkout, work) = world.start().await;
    assert_eq!(world.repository.submodules(&work.base).await.unwrap(), [PATH]);
    run(&checkout, "rm -r libs; echo mine > app.txt").await;
    assert_eq!(checkout.unsaved_paths().await.unwrap(), ["app.txt"]);
    assert_eq!(pinned(&world, &checkout.snapshot().await.unwrap().unwrap().commit), '1');

    let target = world.commit(&format!("{}; echo theirs > app.txt", pin('2'))).await;
    let updated = checkout.update(&target).await.unwrap();
    assert_eq!((pinned(&world, &updated.saved.commit), updated.conflicts), ('2', vec!["app.txt".to_owned()]));
    assert!(checkout.snapshot().await.unwrap().is_none());
}

#[tokio::test]
async fn a_landing_keeps_the_target_s_submodule() {
    let world = world().await;
    let (base, commit) = world.submit("echo four >> app.txt").await;
    let target = world.commit(&pin('2')).await;
    let landing = world.repository.landing(&commit, &base.commit, &target, MergeStyle::Squash).await.unwrap();
    assert!(matches!(landing, Landing::Replayed(saved) if pinned(&world, &saved.commit) == '2'));
}

#[tokio::test]
async fn a_submodule_that_both_sides_moved_is_a_conflict_and_stays_as_the_task_has_it() {
    let world = world().await;
    let (first, second, third) =
        (world.commit("true").await, world.commit(&pin('2')).await, world.commit(&pin('3')).await);
    let undone = world.repository.apply(&second, &first, &third).await.unwrap();
    assert_eq!((pinned(&world, &undone.saved.commit), undone.conflicts), ('1', vec![PATH.to_owned()]));
}

#[tokio::test]
async fn nothing_is_saved_in_a_submodule_and_reverting_empties_it() {
    let world = world().await;
    let (checkout, _) = world.start().await;
    let scripts =
        ["touch \"$sub/a\"", "git init -q \"$sub\"", "rmdir \"$sub\"; ln -s .. \"$sub\"", "rm -r libs; touch libs"];
    for script in scripts {
        run(&checkout, &format!("sub='{PATH}'; {script}")).await;
        for error in [checkout.unsaved_paths().await.unwrap_err(), checkout.snapshot().await.unwrap_err()] {
            assert!(matches!(&error, Error::InSubmodule { path } if path == PATH), "{script}: {error}");
        }
        checkout.revert().await.unwrap();
        assert_eq!(run(&checkout, "find libs -printf %y").await, "dd", "{script}");
        assert!(checkout.snapshot().await.unwrap().is_none());
    }
}

async fn world() -> World {
    let world = World::new().await;
    world.commit(&pin('1')).await;
    world
}

/// Points the submodule at the commit whose id is all `digit`.
fn pin(digit: char) -> String {
    format!("mkdir -p '{PATH}'; git update-index --add --cacheinfo '160000,{},{PATH}'", digit.to_string().repeat(40))
}

fn pinned(world: &World, commit: &CommitId) -> char {
    world.in_mirror(&format!("git rev-parse '{commit}:{PATH}'")).remove(0)
}
