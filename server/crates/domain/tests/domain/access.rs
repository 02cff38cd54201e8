use muster_domain::agents::Role;
use muster_domain::approvals::{self, ApprovalFilter};
use muster_domain::people::tokens;
use muster_domain::workspaces::{self, NewWorkspace};
use muster_domain::{Error, Scope, Standing};

use crate::fixture::{Fixture, Repositories, titled, write_with};

#[tokio::test]
async fn only_a_person_who_may_approve_decides() {
    let fixture = Fixture::new().await;
    let approval = fixture.approval().await;
    let owners_agent = fixture.agent(Role::Lead, approval.task_id).await;
    for actor in [
        owners_agent,
        fixture.person("member", Standing::Member).await,
        fixture.person("viewer", Standing::Viewer).await,
    ] {
        assert!(matches!(fixture.decide(&actor, approval.id, true, "").await, Err(Error::Forbidden(_))));
    }
    assert_eq!(
        approvals::count(fixture.db(), &fixture.owner, ApprovalFilter { mine: true, ..Default::default() })
            .await
            .unwrap(),
        1
    );

    let approver = fixture.person("approver", Standing::Approver).await;
    assert_eq!(fixture.decide(&approver, approval.id, true, "").await.unwrap().decided_by.unwrap(), "approver");
}

#[tokio::test]
async fn a_viewer_starts_no_work() {
    let fixture = Fixture::new().await;
    let viewer = fixture.person("viewer", Standing::Viewer).await;
    assert!(matches!(fixture.create_as(&viewer, titled("Work")).await, Err(Error::Forbidden(_))));
    fixture.pair("7", &viewer).await;
    assert_eq!(fixture.hear("7", "build it").await, "You may not start or change work.");
    assert!(!fixture.jobs().await.contains(&"converse".into()));
}

#[tokio::test]
async fn an_admins_agent_is_no_admin_and_gets_no_token() {
    let fixture = Fixture::new().await;
    let agent = &fixture.agent(Role::Coder, fixture.create(titled("Work")).await).await;
    let on_server =
        NewWorkspace { name: "Secrets".into(), repo_url: Some("/srv/secrets".into()), ..NewWorkspace::default() };
    assert!(matches!(
        workspaces::create(&fixture.store, &Repositories, agent, on_server).await,
        Err(Error::Forbidden(_))
    ));
    assert!(matches!(
        write_with!(fixture.store, [agent], |tx| tokens::create(tx, agent, "Mine", None, Scope::default())),
        Err(Error::Forbidden(_))
    ));
}
