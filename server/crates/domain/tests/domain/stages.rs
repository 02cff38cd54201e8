use muster_domain::agents::Role;
use muster_domain::pipeline::{self, StageState};
use muster_domain::receipts::CheckOutcome::{Failed, FailedOnTarget, Flaky, Passed};
use muster_domain::receipts::{self, ChangedFile, Verdict};
use muster_domain::tasks::Stage::{self, Approval, Checks, Code, Merge, Plan, PullRequest, Review, Security, Test};
use muster_domain::tasks::{NewTask, Status};
use muster_domain::workspaces::{self, Pipeline, Rule, Workspace};
use muster_domain::{Error, Result, Standing, TaskId, approvals};

use crate::fixture::{COMMIT, Fixture, edit, for_coder, write_with};
use crate::flags::renamed;

pub(crate) fn pipeline(stages: &[Stage]) -> Pipeline {
    Pipeline { stages: stages.iter().copied().map(Rule::new).collect(), ..Pipeline::default() }
}

fn named(name: &str, command: &str, paths: &[&str]) -> Rule {
    Rule {
        name: Some(name.into()),
        command: Some(command.into()),
        paths: paths.iter().map(|&path| path.into()).collect(),
        ..Rule::new(Checks)
    }
}

impl Fixture {
    pub(crate) async fn set_pipeline(&self, pipeline: Pipeline) -> Result<Workspace> {
        let (owner, shop) = (&self.owner, self.shop.id);
        write_with!(self.store, [owner], |tx| workspaces::set_pipeline(tx, owner, shop, pipeline, None))
    }

    async fn pass(&self, role: Role, id: TaskId) -> Result<Stage> {
        Ok(self.review_as(&self.agent(role, id).await, id, Verdict::Approve).await?.stage)
    }

    /// Where a change to these files is once its check has passed.
    async fn stage_after_check(&self, files: Vec<(ChangedFile, String)>) -> Stage {
        let id = self.create(for_coder("Work")).await;
        self.submit_files(id, "Done.", files).await.unwrap();
        self.check(id, Passed, "").await.unwrap().stage
    }
}

#[tokio::test]
async fn a_pipeline_that_makes_no_sense_is_refused_with_the_reason() {
    let fixture = Fixture::new().await;
    let with = |rule: Rule| {
        let mut pipeline = Pipeline::default();
        pipeline.stages.insert(2, rule);
        pipeline
    };
    let cases = [
        (pipeline(&[]), "starts with the coder"),
        (pipeline(&[Code, Checks, Merge]), "ends with the approval"),
        (pipeline(&[Code, Plan, Checks, Approval, Merge]), "Only checks"),
        (pipeline(&[Code, Review, Approval, Merge]), "Exactly one check"),
        (pipeline(&[Code, Checks, Approval, PullRequest]), "GitHub repository"),
        (with(Rule::new(Review)), "listed twice"),
        (with(named("CHECK", "true", &[])), "same name"),
        (with(named(" ", "true", &[])), "name is empty"),
        (with(named("Lint", "true", &["!docs"])), "cannot be left out"),
        (with(Rule { timeout_seconds: Some(0), ..named("Lint", "true", &[]) }), "time limit"),
        (with(Rule { command: Some("true".into()), ..Rule::new(Security) }), "Only a check has"),
    ];
    for (pipeline, reason) in cases {
        let refusal = fixture.set_pipeline(pipeline).await.unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
    fixture.execute("UPDATE workspaces SET github_repo = 'acme/shop'").await;
    for preset in workspaces::presets() {
        assert_eq!(*fixture.set_pipeline(preset.pipeline.clone()).await.unwrap().pipeline, preset.pipeline);
    }
    let unattended = Pipeline { low_risk_paths: vec!["**".into()], ..Pipeline::default() };
    assert!(matches!(fixture.set_pipeline(unattended).await, Err(Error::Invalid { field: "lowRiskPaths", .. })));
    let (approver, shop) = (&fixture.person("approver", Standing::Approver).await, fixture.shop.id);
    let refused = write_with!(fixture.store, [approver], |tx| workspaces::set_pipeline(
        tx,
        approver,
        shop,
        Pipeline::default(),
        None
    ));
    assert!(matches!(refused, Err(Error::Forbidden(_))));
}

#[tokio::test]
async fn stages_run_in_their_order_on_their_paths_and_each_has_its_own_judge() {
    let fixture = Fixture::new().await;
    let mut stages = pipeline(&[Code, Checks, Security, Review, Approval, Merge]);
    stages.stages.splice(3..3, [named("Web", "npm test", &["web"]), named("Lint", "make lint", &["*.rs"])]);
    fixture.set_pipeline(stages).await.unwrap();
    let id = fixture.create(for_coder("Work")).await;
    fixture.submit(id, "Done.").await.unwrap();

    assert_eq!(fixture.check(id, Passed, "").await.unwrap().stage, Security);
    assert_eq!(receipts::current(fixture.db(), id).await.unwrap().checks_passed, None, "one has yet to run");
    assert!(matches!(fixture.pass(Role::Reviewer, id).await, Err(Error::Forbidden(_))));
    assert_eq!(fixture.pass(Role::Security, id).await.unwrap(), Checks);
    assert_eq!(fixture.check_with(id, "make lint", Passed, "").await.unwrap().stage, Review);

    let tracked = pipeline::track(fixture.db(), &fixture.task(id).await).await.unwrap();
    let states: Vec<_> = tracked.iter().map(|stage| stage.state).collect();
    use StageState::{Ahead, Current, Done, Skipped};
    assert_eq!(states, [Done, Done, Done, Skipped, Done, Current, Ahead, Ahead]);
    assert_eq!(fixture.pass(Role::Reviewer, id).await.unwrap(), Approval);
    assert_eq!(receipts::current(fixture.db(), id).await.unwrap().checks_passed, Some(true));
}

#[tokio::test]
async fn a_stage_that_is_added_after_the_approval_is_passed_before_the_merge() {
    let fixture = Fixture::new().await;
    let approval = fixture.approval().await;
    let id = approval.task_id;
    fixture.decide(&fixture.owner, approval.id, true, "").await.unwrap();
    fixture.set_pipeline(pipeline(&[Code, Checks, Review, Security, Approval, Merge])).await.unwrap();
    assert!(!fixture.begin_publishing(id, COMMIT).await.unwrap());
    assert_eq!(fixture.store.write(async move |tx| pipeline::go_on(&tx, id).await).await.unwrap().stage, Security);
    assert_eq!(fixture.pass(Role::Security, id).await.unwrap(), Merge, "the approval is for the same commit");
    assert!(fixture.begin_publishing(id, COMMIT).await.unwrap());
}

#[tokio::test]
async fn only_a_plain_change_to_low_risk_paths_needs_no_person() {
    let fixture = Fixture::new().await;
    let low_risk_paths = vec!["docs".into(), "*.toml".into()];
    fixture.set_pipeline(Pipeline { low_risk_paths, ..pipeline(&[Code, Checks, Approval, Merge]) }).await.unwrap();
    let cases = [
        (vec![edit("docs/a.md", "+x"), renamed("docs/b.md", "docs/c.md")], Merge),
        (vec![edit("docs/a.md", "+x"), edit("src/a.rs", "+x")], Approval),
        (vec![renamed("src/auth.rs", "docs/auth.rs")], Approval),
        (vec![renamed("docs/auth.rs", "src/auth.rs")], Approval),
        (vec![edit("Cargo.toml", "+x")], Approval),
        (vec![edit("docs/Makefile", "+x")], Approval),
    ];
    for (files, stage) in cases {
        assert_eq!(fixture.stage_after_check(files.clone()).await, stage, "{files:?}");
    }

    let id = fixture.create(for_coder("Work")).await;
    fixture.submit_files(id, "Done.", vec![edit("docs/a.md", "+x")]).await.unwrap();
    assert_eq!(fixture.check(id, Flaky, "").await.unwrap().stage, Approval);
    let approval = approvals::pending_for(fixture.db(), &[id]).await.unwrap().remove(0);
    assert!(approval.summary.contains("FLAKY: Check failed") && !approval.summary.contains("Checks passed"));

    fixture.decide(&fixture.owner, approval.id, false, "Not like that.").await.unwrap();
    fixture.read_feedback(id).await;
    fixture.submit_files(id, "Done.", vec![edit("docs/a.md", "+y")]).await.unwrap();
    assert_eq!(fixture.check(id, Passed, "").await.unwrap().stage, Approval, "whoever said no sees the next try");
}

#[tokio::test]
async fn a_tester_never_tests_its_own_work() {
    let fixture = Fixture::new().await;
    fixture.set_pipeline(pipeline(&[Code, Checks, Test, Approval, Merge])).await.unwrap();
    let id = fixture.create(NewTask { role: Some("tester".into()), ..for_coder("Add tests") }).await;
    fixture.submit(id, "Done.").await.unwrap();
    let task = fixture.check(id, Passed, "").await.unwrap();
    assert_eq!(muster_domain::agents::judge_of(fixture.db(), &task).await.unwrap().unwrap().role, Role::Coder);
    assert!(matches!(fixture.pass(Role::Tester, id).await, Err(Error::Forbidden(_))));
}

#[tokio::test]
async fn a_check_that_fails_on_the_target_too_gets_one_more_go_and_never_counts_as_passed() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    for (outcome, status) in
        [(Failed, Status::InProgress), (FailedOnTarget, Status::InProgress), (FailedOnTarget, Status::Blocked)]
    {
        fixture.read_feedback(id).await;
        fixture.submit(id, "Done.").await.unwrap();
        let task = fixture.check(id, outcome, "no database\n").await.unwrap();
        assert_eq!(
            (task.status, task.feedback.unwrap().contains("fails on main too")),
            (status, outcome == FailedOnTarget)
        );
        assert_eq!(receipts::current(fixture.db(), id).await.unwrap().checks_passed, Some(false));
    }
    let told = fixture.texts("SELECT text FROM chat_messages ORDER BY id").await;
    assert!(told.len() == 2 && told.iter().all(|text| text.contains("fails on main too")), "{told:?}");
}

#[tokio::test]
async fn leave_to_open_a_pull_request_is_no_leave_to_merge() {
    let fixture = Fixture::new().await;
    fixture.execute("UPDATE workspaces SET github_repo = 'acme/shop'").await;
    fixture.set_pipeline(pipeline(&[Code, Checks, Review, Approval, PullRequest])).await.unwrap();
    let first = fixture.approval().await;
    fixture.set_pipeline(Pipeline::default()).await.unwrap();
    fixture.decide(&fixture.owner, first.id, true, "").await.unwrap();

    let second = approvals::pending_for(fixture.db(), &[first.task_id]).await.unwrap().remove(0);
    assert!(first.summary.starts_with("Push to a pull request") && second.summary.starts_with("Merge"));
    fixture.decide(&fixture.owner, second.id, true, "").await.unwrap();
    assert!(fixture.begin_publishing(first.task_id, COMMIT).await.unwrap());
}

#[tokio::test]
async fn a_change_needs_the_plan_that_its_files_call_for_whatever_the_task_declared() {
    let fixture = Fixture::new().await;
    let mut stages = pipeline(&[Plan, Code, Checks, Approval, Merge]);
    stages.stages[0].paths = vec!["db".into()];
    fixture.set_pipeline(stages).await.unwrap();
    let id = fixture.create(NewTask { files: vec!["a.txt".into()], ..for_coder("Work") }).await;
    let task = fixture.submit_files(id, "Done.", vec![edit("db/drop.sql", "+x")]).await.unwrap();
    assert!(task.stage == Plan && task.feedback.unwrap().contains("wants an accepted plan"));
}

#[tokio::test]
async fn paths_hold_as_people_type_them() {
    let fixture = Fixture::new().await;
    let cases = [
        ("src/**.ts", "src/auth/login.ts"),
        ("*.{ts, tsx}", "a.tsx"),
        ("src/Shop.*", "src/Shop.Api/Auth.cs"),
        ("*.xcodeproj/", "ios/App.xcodeproj/project.pbxproj"),
        (r" .\src\auth\ ", "src/auth/a.ts"),
    ];
    for (typed, path) in cases {
        let mut stages = pipeline(&[Code, Checks, Security, Approval, Merge]);
        stages.stages[2].paths = vec![typed.into()];
        fixture.set_pipeline(stages).await.unwrap();
        assert_eq!(fixture.stage_after_check(vec![edit(path, "+x")]).await, Security, "{typed}");
    }
    let low_risk =
        |typed: &str| Pipeline { low_risk_paths: vec![typed.into()], ..pipeline(&[Code, Checks, Approval, Merge]) };
    for (typed, path, stage) in [
        ("/*", "src/main.py", Approval),
        ("docs/*", "docs/a/conf.py", Approval),
        ("README*", "README_gen/main.py", Approval),
        ("doc*/", "docs/a/b.md", Merge),
    ] {
        fixture.set_pipeline(low_risk(typed)).await.unwrap();
        assert_eq!(fixture.stage_after_check(vec![edit(path, "+x")]).await, stage, "{typed}");
    }
    assert!(fixture.set_pipeline(low_risk("docs, notes")).await.unwrap_err().to_string().contains("several paths"));
}
