//! Changing what a person is called and may do, and removing them.

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, QueryFilter};

use super::record::{ActiveModel, Column};
use super::{Person, actor, get, invitations, logins, members, owner, present, tokens};
use crate::chats::accounts;
use crate::events::{self, About, Progress};
use crate::input::{Field, if_given};
use crate::store::Signal;
use crate::{
    Actor, Error, PersonId, Result, Revision, Right, Standing, Tx, WorkspaceId, agents, approvals, runs, tasks,
};

const NAME: Field = Field { name: "name", label: "name", max_chars: 100 };
const EMAIL: Field = Field { name: "email", label: "email address", max_chars: 254 };

/// `None` leaves a field as it is, and blank text clears it.
#[derive(Clone, Debug, Default)]
pub struct PersonChanges {
    pub name: Option<String>,
    pub email: Option<String>,
    pub standing: Option<Standing>,
    pub workspaces: Option<Vec<WorkspaceId>>,
    pub revision: Option<String>,
}

/// `workspaces` are theirs, oldest first.
pub fn revision(person: &Person, workspaces: &[WorkspaceId]) -> Revision {
    Revision::of((&person.name, &person.email, person.standing, workspaces))
}

/// Anyone may change their own name and address. All else takes an admin.
pub async fn update(tx: &Tx, actor: &Actor, id: PersonId, changes: PersonChanges) -> Result<Person> {
    let changes_rights = changes.standing.is_some() || changes.workspaces.is_some();
    actor.require(if id == actor.person() && !changes_rights { Right::OwnAccount } else { Right::Administer })?;
    let (old, had) = (get(tx, id).await?, members::workspaces_of(tx, id).await?);
    revision(&old, &had).admit(changes.revision.as_deref(), &old.username)?;
    let row = ActiveModel {
        id: Set(id),
        name: if_given(changes.name, |name| for_commits(&NAME, &name))?,
        email: if_given(changes.email, |address| email(&address))?,
        standing: Set(changes.standing.unwrap_or(old.standing)),
        ..Default::default()
    };
    let person = row.update(tx.db()).await?;
    keep_an_admin(tx).await?;
    tx.signal(Signal::AccessChanged);
    if person != old {
        let summary = match person.standing {
            same if same == old.standing => format!("changed the name or address of {}", old.username),
            new => format!("changed {} from {} to {new}", old.username, old.standing),
        };
        events::record(tx, About::Installation, "person.updated", actor, summary).await?;
    }
    if let Some(wanted) = &changes.workspaces {
        members::replace(tx, actor.name(), &person, wanted).await?;
    }
    if person.standing != old.standing || members::workspaces_of(tx, id).await? != had {
        follow_change(tx, actor, id, None).await?;
    }
    Ok(person)
}

/// Ends their logins, tokens, pairings and invitations. Their unfinished tasks go to the heir wherever that one may
/// work, and otherwise to the actor.
pub async fn remove(tx: &Tx, actor: &Actor, id: PersonId, heir: Option<PersonId>) -> Result<()> {
    actor.require(Right::Administer)?;
    let person = get(tx, id).await?;
    if id == actor.person() {
        return Err(Error::Conflict("You cannot remove yourself. Another admin can.".into()));
    }
    if let Some(heir) = heir
        && (heir == id || get(tx, heir).await?.standing < Standing::Member)
    {
        return Err(Error::invalid("heirId", "Choose someone else, who may work on tasks."));
    }
    ActiveModel { id: Set(id), removed: Set(true), ..Default::default() }.update(tx.db()).await?;
    keep_an_admin(tx).await?;
    members::replace(tx, actor.name(), &person, &[]).await?;
    logins::end_all(tx, id, None).await?;
    tokens::revoke_all(tx, id).await?;
    accounts::unpair_all(tx, id).await?;
    events::record(tx, About::Installation, "person.removed", actor, format!("removed {}", person.username)).await?;
    follow_change(tx, actor, id, heir).await
}

/// Takes from a person all that rested on rights which they no longer have.
pub(super) async fn follow_change(tx: &Tx, admin: &Actor, id: PersonId, heir: Option<PersonId>) -> Result<()> {
    let now = match actor(tx, id).await {
        Err(Error::Unauthenticated) => None,
        found => Some(found?),
    };
    if !now.as_ref().is_some_and(|person| person.may(Right::Administer)) {
        invitations::revoke_all(tx, id).await?;
    }
    agents::tokens::revoke_unfounded(tx, admin, id, now.as_ref()).await?;
    tx.signal(Signal::Progress(Progress::Rights(id)));
    // Their concierge remembers what it has read for them.
    runs::close_chats(tx, id).await?;
    // An admin who steps down may be the very one who cannot keep a task.
    let last_resort = if admin.person() == id { owner(tx).await? } else { admin.person() };
    let mut heirs = Vec::new();
    for heir in heir.into_iter().chain([last_resort]) {
        heirs.push(actor(tx, heir).await?);
    }
    tasks::hand_on_all(tx, admin, id, now.as_ref(), &heirs).await?;
    approvals::ask_again(tx).await
}

async fn keep_an_admin(tx: &Tx) -> Result<()> {
    match present().filter(Column::Standing.eq(Standing::Admin)).one(tx.db()).await? {
        Some(_) => Ok(()),
        None => Err(Error::invalid("standing", "That is the only admin. Make someone else an admin first.")),
    }
}

/// It goes into a commit's trailer, as `Name <address>`.
fn for_commits(field: &Field, text: &str) -> Result<Option<String>> {
    if text.contains(['<', '>']) {
        return Err(Error::invalid(field.name, format!("The {} cannot have < or > in it.", field.label)));
    }
    field.optional(Some(text))?.map(|text| field.line(&text)).transpose()
}

fn email(text: &str) -> Result<Option<String>> {
    let is_address = |address: &str| {
        !address.contains(' ')
            && address.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty())
    };
    match for_commits(&EMAIL, text)? {
        Some(address) if !is_address(&address) => Err(Error::invalid(EMAIL.name, "Write it as name@example.com.")),
        address => Ok(address),
    }
}
