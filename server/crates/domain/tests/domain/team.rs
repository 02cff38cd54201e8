use futures::{StreamExt, TryStreamExt};
use muster_domain::agents::Role;
use muster_domain::events::{self, EventFilter};
use muster_domain::people::{self, PersonChanges, invitations, members, tokens};
use muster_domain::runs::{self, Subject};
use muster_domain::tasks::{self, TaskChanges};
use muster_domain::{Actor, Error, PageRequest, PersonId, Result, Right, Scope, Standing};
use secrecy::ExposeSecret;

use crate::fixture::{Fixture, PASSWORD, credentials, for_coder, titled, write_with};

impl Fixture {
    pub(crate) async fn set_standing(&self, person: PersonId, standing: Standing) -> Result<()> {
        let (owner, changes) = (&self.owner, PersonChanges { standing: Some(standing), ..Default::default() });
        write_with!(self.store, [owner], |tx| people::update(tx, owner, person, changes)).map(drop)
    }

    async fn token(&self, actor: &Actor, scope: Scope) -> Result<String> {
        write_with!(self.store, [actor], |tx| tokens::create(tx, actor, "Script", None, scope))
            .map(|token| token.expose_secret().into())
    }
}

#[tokio::test]
async fn an_invitation_works_once_and_survives_a_refused_form() {
    let fixture = Fixture::new().await;
    let token = fixture.invite(Standing::Approver, vec![fixture.shop.id]).await;
    let join = async |name| invitations::accept(&fixture.store, &token, credentials(name, PASSWORD)).await;
    for taken in ["Owner", "coder", "muster"] {
        assert!(matches!(join(taken).await, Err(Error::Invalid { field: "username", .. })), "{taken}");
    }
    let (first, second) = tokio::join!(join("ben"), join("eve"));
    let ([Ok(joined), Err(Error::Unauthenticated)] | [Err(Error::Unauthenticated), Ok(joined)]) = [first, second]
    else {
        panic!("exactly one should have joined")
    };
    assert!(joined.may(Right::Approve) && joined.sees(fixture.shop.id));
    assert!(!joined.sees(fixture.other_workspace("Lab").await));
}

#[tokio::test]
async fn an_invitation_ends_with_its_time_or_its_inviters_rights() {
    let fixture = Fixture::new().await;
    let old = fixture.invite(Standing::Member, Vec::new()).await;
    fixture.execute("UPDATE invitations SET expires_at = '2020-01-01T00:00:00+00:00'").await;
    assert_eq!(invitations::find(fixture.db(), &old).await.unwrap(), None);

    fixture.person("second", Standing::Admin).await;
    let way_back = fixture.invite(Standing::Admin, Vec::new()).await;
    fixture.set_standing(fixture.owner.person(), Standing::Member).await.unwrap();
    assert_eq!(invitations::find(fixture.db(), &way_back).await.unwrap(), None);
}

#[tokio::test]
async fn the_last_admin_stays_one() {
    let fixture = Fixture::new().await;
    let (owner, id) = (&fixture.owner, fixture.owner.person());
    assert!(matches!(
        fixture.set_standing(id, Standing::Approver).await,
        Err(Error::Invalid { field: "standing", .. })
    ));
    assert!(matches!(
        write_with!(fixture.store, [owner], |tx| people::remove(tx, owner, id, None)),
        Err(Error::Conflict(_))
    ));
}

#[tokio::test]
async fn removing_someone_ends_their_credentials_and_hands_on_their_tasks_and_runs() {
    let fixture = Fixture::new().await;
    let (leaver, heir) =
        (fixture.person("ben", Standing::Approver).await, fixture.person("eve", Standing::Member).await);
    let token = fixture.token(&leaver, Scope::default()).await.unwrap();
    fixture.pair("7", &leaver).await;
    let code = fixture.pairing_code(&leaver).await;
    let running = fixture.create_as(&leaver, for_coder("Running")).await.unwrap().id;
    fixture.start_run(Role::Coder, Subject::Work(running)).await;

    let (owner, ids) = (&fixture.owner, (leaver.person(), Some(heir.person())));
    write_with!(fixture.store, [owner], |tx| people::remove(tx, owner, ids.0, ids.1)).unwrap();

    assert!(matches!(tokens::authenticate(fixture.db(), &token).await, Err(Error::Unauthenticated)));
    assert!(matches!(
        people::sign_in(&fixture.store, credentials("ben", PASSWORD), "::1").await,
        Err(Error::Unauthenticated)
    ));
    assert!(fixture.hear("7", "/status").await.starts_with("This Muster does not know you."));
    assert!(fixture.hear("7", &format!("/pair {code}")).await.starts_with("That code is wrong"));
    assert_eq!(fixture.task(running).await.owner_id, heir.person());
    assert_eq!(
        runs::resume(fixture.db(), Subject::Work(running)).await.unwrap().unwrap().actor().person(),
        heir.person()
    );
}

#[tokio::test]
async fn whoever_can_no_longer_work_on_a_task_no_longer_owns_it() {
    let fixture = Fixture::new().await;
    let (owner, shop) = (&fixture.owner, fixture.shop.id);
    let (demoted, dismissed) =
        (fixture.person("ben", Standing::Member).await, fixture.person("eve", Standing::Member).await);
    let theirs = [
        fixture.create_as(&demoted, titled("A")).await.unwrap().id,
        fixture.create_as(&dismissed, titled("B")).await.unwrap().id,
    ];
    let (demoted, dismissed) = (demoted.person(), dismissed.person());

    fixture.set_standing(demoted, Standing::Viewer).await.unwrap();
    write_with!(fixture.store, [owner], |tx| members::set(tx, owner, shop, dismissed, false)).unwrap();

    for (task, person) in theirs.into_iter().zip([demoted, dismissed]) {
        assert_eq!(fixture.task(task).await.owner_id, owner.person());
        let back = fixture.edit(owner, task, TaskChanges { owner: Some(person), ..Default::default() }).await;
        assert!(matches!(back, Err(Error::Invalid { field: "ownerId", .. })));
    }
}

#[tokio::test]
async fn a_scoped_token_has_no_way_to_more_and_shrinks_with_its_person() {
    let fixture = Fixture::new().await;
    let (lab, shop) = (fixture.other_workspace("Lab").await, fixture.shop.id);
    let in_shop = Scope { standing: None, workspaces: Some(vec![shop, shop]) };
    let token = fixture.token(&fixture.owner, in_shop.clone()).await.unwrap();
    let scoped = tokens::authenticate(fixture.db(), &token).await.unwrap();
    assert!(scoped.may(Right::Approve) && scoped.reach().ids() == Some(&[shop]));
    assert!(!scoped.may(Right::Administer) && !scoped.sees(lab));
    assert!(matches!(fixture.token(&scoped, in_shop).await, Err(Error::Forbidden(_))));

    let ben = fixture.person("ben", Standing::Approver).await;
    for beyond in [
        Scope { standing: Some(Standing::Admin), workspaces: None },
        Scope { standing: None, workspaces: Some(vec![lab]) },
    ] {
        assert!(matches!(fixture.token(&ben, beyond).await, Err(Error::Invalid { .. })));
    }
    let token = fixture.token(&ben, Scope { standing: Some(Standing::Approver), workspaces: None }).await.unwrap();
    fixture.set_standing(ben.person(), Standing::Viewer).await.unwrap();
    assert!(!tokens::authenticate(fixture.db(), &token).await.unwrap().may(Right::Work));
}

#[tokio::test]
async fn a_tasks_agent_sees_only_its_workspace_even_if_it_serves_an_admin() {
    let fixture = Fixture::new().await;
    let elsewhere = fixture.create_in(fixture.other_workspace("Lab").await, titled("Secret")).await;
    let agent = fixture.agent(Role::Coder, fixture.create(titled("Work")).await).await;
    assert_eq!(tasks::find(fixture.db(), &agent, elsewhere).await.unwrap(), None);
}

#[tokio::test]
async fn chat_commands_show_and_touch_only_the_persons_workspaces() {
    let fixture = Fixture::new().await;
    let secret = fixture.create_in(fixture.other_workspace("Lab").await, for_coder("Secret")).await;
    fixture.create(for_coder("Open")).await;
    fixture.pair("7", &fixture.person("ben", Standing::Approver).await).await;
    for command in ["/tasks", "/status"] {
        let reply = fixture.hear("7", command).await;
        assert!(reply.contains("Open") && !reply.contains("Secret"), "{reply}");
    }
    for command in ["stop", "pause", "retry", "revert"] {
        assert_eq!(fixture.hear("7", &format!("/{command} {secret}")).await, format!("There is no task #{secret}."));
    }
}

#[tokio::test]
async fn an_open_subscription_follows_its_readers_memberships() {
    let fixture = Fixture::new().await;
    let (lab, ben) = (fixture.other_workspace("Lab").await, fixture.person("ben", Standing::Viewer).await);
    let (owner, shop, id) = (&fixture.owner, fixture.shop.id, ben.person());
    let mut heard =
        events::follow(fixture.store.clone(), ben, None).await.unwrap().map_ok(|event| event.summary).boxed();
    fixture.create_in(lab, titled("Hidden")).await;
    fixture.create(titled("Seen")).await;
    assert_eq!(heard.try_next().await.unwrap().unwrap(), "created #2 Seen");

    write_with!(fixture.store, [owner], |tx| members::set(tx, owner, shop, id, false)).unwrap();
    fixture.create(titled("Too late")).await;
    write_with!(fixture.store, [owner], |tx| members::set(tx, owner, lab, id, true)).unwrap();
    assert_eq!(heard.try_next().await.unwrap().unwrap(), "added ben to Lab");
}

#[tokio::test]
async fn lists_page_through_several_workspaces_in_order() {
    let fixture = Fixture::new().await;
    let places = [fixture.shop.id, fixture.other_workspace("Lab").await, fixture.other_workspace("Vault").await];
    let token = fixture.invite(Standing::Viewer, places[..2].to_vec()).await;
    let ben = invitations::accept(&fixture.store, &token, credentials("ben", PASSWORD)).await.unwrap();
    for number in 0..12 {
        fixture.create_in(places[number % 3], titled("Work")).await;
    }
    let (mut seen, mut page) = (Vec::new(), PageRequest::first(3));
    let created = EventFilter { kind: Some("Task".into()), ..Default::default() };
    loop {
        let found = events::list(fixture.db(), &ben, created.clone(), &page).await.unwrap();
        seen.extend(found.items.iter().map(|event| event.task_id.unwrap().0));
        page.after = found.end_cursor;
        if !found.has_more {
            break;
        }
    }
    assert_eq!(seen, [11, 10, 8, 7, 5, 4, 2, 1]);
    assert_eq!(tasks::count(fixture.db(), &ben, &Default::default()).await.unwrap(), 8);
}

#[tokio::test]
async fn the_audit_log_has_who_allowed_what_and_none_of_the_work() {
    let fixture = Fixture::new().await;
    let approval = fixture.approval().await;
    fixture.decide(&fixture.owner, approval.id, true, "").await.unwrap();
    people::sign_in(&fixture.store, credentials("owner", PASSWORD), "192.0.2.1").await.unwrap();
    let log = events::audit_log(fixture.db(), &fixture.owner, &PageRequest::default()).await.unwrap().items;
    let kinds: Vec<_> = log.iter().map(|event| event.kind.as_str()).collect();
    assert_eq!(kinds, ["login.begun", "approval.decided", "workspace.created", "person.created"]);
    assert_eq!(log[0].summary, "signed in from 192.0.2.1");
}
