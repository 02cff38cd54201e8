use muster_domain::agents::roles::{self, Handbook, NewRole, RoleTool};
use muster_domain::agents::{self, AgentChanges, Role};
use muster_domain::tasks::{NewTask, Status};
use muster_domain::{Error, Result, pipeline};

use crate::fixture::{Fixture, for_coder, titled, write_with};

struct TwoTools;

#[async_trait::async_trait]
impl Handbook for TwoTools {
    async fn prompt(&self, role: Role) -> Result<String, String> {
        Ok(role.to_string())
    }

    fn tools(&self, _: Role) -> Vec<RoleTool> {
        vec![RoleTool { name: "run", required: false }, RoleTool { name: "read", required: true }]
    }

    fn skill(&self) -> String {
        String::new()
    }
}

impl Fixture {
    async fn add_role(&self, name: &str, based_on: &str, withheld: &str) -> Result<()> {
        let (owner, prompt) = (&self.owner, "Translate.".into());
        let new = NewRole {
            name: name.into(),
            based_on: based_on.into(),
            prompt,
            withheld_tools: vec![withheld.into()],
            ..Default::default()
        };
        write_with!(self.store, [owner], |tx| roles::create(tx, &TwoTools, owner, new)).map(drop)
    }

    async fn agent_for(&self, role: &str) -> Result<String> {
        let task = self.create_as(&self.owner, NewTask { role: Some(role.into()), ..titled("Work") }).await?;
        Ok(agents::of_task(self.db(), &task).await?.name)
    }
}

#[tokio::test]
async fn a_users_role_takes_its_own_tasks_and_none_of_the_role_that_it_is_based_on() {
    let fixture = Fixture::new().await;
    fixture.add_role("translator", "Coder", "run").await.unwrap();
    assert_eq!(fixture.agent_for(" TRANSLATOR").await.unwrap(), "Translator");

    let id = fixture.create(for_coder("Work")).await;
    write_with!(fixture.store, [], |tx| pipeline::escalate(tx, id, "It goes in circles.")).unwrap();
    assert_eq!(fixture.task(id).await.status, Status::Blocked);
}

#[tokio::test]
async fn a_role_that_could_not_work_is_refused() {
    let fixture = Fixture::new().await;
    let cases = [
        ("Coder", "coder", "run", "name"),
        ("a", "concierge", "run", "basedOn"),
        ("a", "coder", "read", "withheldTools"),
    ];
    for (name, based_on, withheld, expected) in cases {
        assert!(
            matches!(fixture.add_role(name, based_on, withheld).await, Err(Error::Invalid { field, .. }) if field == expected)
        );
    }
}

#[tokio::test]
async fn an_agent_that_is_switched_off_gets_no_new_work() {
    let fixture = Fixture::new().await;
    let (owner, first) = (&fixture.owner, agents::holding(fixture.db(), Role::Coder).await.unwrap().id);
    let off = AgentChanges { offline: Some(true), ..Default::default() };
    write_with!(fixture.store, [owner], |tx| agents::update(tx, owner, first, off)).unwrap();
    assert_eq!(fixture.agent_for("coder").await.unwrap_err().to_string(), "Coder is switched off.");

    fixture.add_coder("Night shift").await;
    for named in ["coder", "night SHIFT"] {
        assert_eq!(fixture.agent_for(named).await.unwrap(), "Night shift");
    }
}
