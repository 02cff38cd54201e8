//! Chat accounts, and pairing them with people. An account that is not paired is a stranger, and can do nothing.

use chrono::{DateTime, TimeDelta, Utc};
pub use record::Model as ChatAccount;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder};

use super::{Notice, Origin, conversation, literal};
use crate::events::{self, About, Progress, SERVER};
use crate::input::abridge;
use crate::secrets::fingerprint;
use crate::store::Signal;
use crate::{Actor, ChatAccountId, Db, Error, Page, PageRequest, PersonId, Result, Right, Tx, people};

pub(super) const NOT_PAIRED: &str = "This Muster does not know you. If it is yours, get a pairing code from Settings \
    in its dashboard and send me `/pair CODE`. Otherwise, ask its owner to pair you.";

/// Without the characters that people misread. Ten of these are 49 bits: far too many to guess in a code's lifetime.
const CODE_ALPHABET: &[u8] = b"23456789ABCDEFGHJKMNPQRSTVWXYZ";
const CODE_LENGTH: usize = 10;
const CODE_LIFETIME: TimeDelta = TimeDelta::minutes(15);
/// A stranger gets one answer, and another only after being silent for this long.
const QUIET_SPELL: TimeDelta = TimeDelta::minutes(10);
const NAME_CHARS: usize = 100;

#[derive(Clone, Debug)]
pub struct PairingCode {
    pub code: String,
    pub expires_at: DateTime<Utc>,
}

pub async fn create_code(tx: &Tx, actor: &Actor) -> Result<PairingCode> {
    actor.require(Right::OwnAccount)?;
    let pick = |_| char::from(CODE_ALPHABET[rand::random_range(..CODE_ALPHABET.len())]);
    let (code, now) = ((0..CODE_LENGTH).map(pick).collect::<String>(), Utc::now());
    code::Entity::delete_many().filter(code::Column::ExpiresAt.lte(now)).exec(tx.db()).await?;
    let expires_at = now + CODE_LIFETIME;
    let row = code::ActiveModel {
        hash: Set(fingerprint(&code)),
        person_id: Set(actor.person()),
        expires_at: Set(expires_at),
    };
    row.insert(tx.db()).await?;
    let (head, tail) = code.split_at(CODE_LENGTH / 2);
    Ok(PairingCode { code: format!("{head}-{tail}"), expires_at })
}

/// Links a stranger to the actor, and tells them so.
pub async fn pair_stranger(tx: &Tx, actor: &Actor, id: ChatAccountId) -> Result<ChatAccount> {
    actor.require(Right::Administer)?;
    let stranger = Entity::find_by_id(id).filter(Column::PersonId.is_null()).one(tx.db()).await?;
    let stranger = stranger.ok_or_else(|| Error::NotFound("There is no such stranger.".into()))?;
    let welcome = pair(tx, &stranger, actor).await?;
    if let Some(conversation) = conversation::newest_of(tx, stranger.platform, &stranger.external_id).await? {
        super::say(tx, &conversation, welcome).await?;
    }
    Ok(ChatAccount { person_id: Some(actor.person()), ..stranger })
}

/// One of the actor's own or, for an admin, a stranger.
pub async fn remove(tx: &Tx, actor: &Actor, id: ChatAccountId) -> Result<()> {
    actor.require(Right::OwnAccount)?;
    let theirs =
        |account: &ChatAccount| account.person_id.map_or(actor.may(Right::Administer), |id| id == actor.person());
    let account = Entity::find_by_id(id).one(tx.db()).await?.filter(theirs);
    let account = account.ok_or_else(|| Error::NotFound("There is no such chat account.".into()))?;
    Entity::delete_by_id(id).exec(tx.db()).await?;
    conversation::hand_over(tx, account.platform, &account.external_id, None).await?;
    events::record(tx, About::Installation, "chat.removed", actor, format!("removed {}", account.label())).await
}

/// The actor's own.
pub async fn paired(db: &Db, actor: &Actor) -> Result<Vec<ChatAccount>> {
    actor.require(Right::OwnAccount)?;
    Ok(Entity::find().filter(Column::PersonId.eq(actor.person())).order_by_asc(Column::Id).all(db).await?)
}

/// Newest first.
pub async fn strangers(db: &Db, actor: &Actor, page: &PageRequest) -> Result<Page<ChatAccount>> {
    actor.require(Right::Administer)?;
    page.fetch(db, Entity::find().filter(Column::PersonId.is_null()), (Column::Id, Order::Desc), |account| account.id)
        .await
}

/// For someone who is removed. Their accounts become strangers, and nothing more is sent to them.
pub(crate) async fn unpair_all(tx: &Tx, person: PersonId) -> Result<()> {
    Entity::delete_many().filter(Column::PersonId.eq(person)).exec(tx.db()).await?;
    code::Entity::delete_many().filter(code::Column::PersonId.eq(person)).exec(tx.db()).await?;
    conversation::disown(tx, person).await
}

pub(crate) async fn any_paired(db: &Db) -> Result<bool> {
    Ok(Entity::find().filter(Column::PersonId.is_not_null()).one(db).await?.is_some())
}

pub(super) struct Visit {
    pub account: ChatAccount,
    pub first_in_a_while: bool,
}

/// For a platform that has to be asked for the name.
pub async fn rename(tx: &Tx, origin: &Origin, name: &str) -> Result<()> {
    let Some(account) = at(tx, origin).await? else { return Ok(()) };
    ActiveModel { id: Set(account.id), name: Set(shown(name)), ..Default::default() }.update(tx.db()).await?;
    tx.signal(Signal::Progress(Progress::Chats));
    Ok(())
}

/// A name that anyone may have chosen, as it is stored.
pub(super) fn shown(name: &str) -> String {
    abridge(&name.replace(char::is_control, " "), NAME_CHARS)
}

pub(super) async fn note_visit(tx: &Tx, origin: &Origin, name: Option<&str>) -> Result<Visit> {
    let now = Utc::now();
    let seen = ActiveModel { name: name.map(shown).map_or(NotSet, Set), last_seen_at: Set(now), ..Default::default() };
    if let Some(known) = at(tx, origin).await? {
        let account = ActiveModel { id: Set(known.id), ..seen }.update(tx.db()).await?;
        return Ok(Visit { account, first_in_a_while: now - known.last_seen_at > QUIET_SPELL });
    }
    let (external_id, name) = (Set(origin.sender.clone()), Set(shown(name.unwrap_or(&origin.sender))));
    let new = ActiveModel { platform: Set(origin.platform), external_id, name, ..seen };
    let account = new.insert(tx.db()).await?;
    let summary = format!("heard from {} for the first time", account.label());
    events::record(tx, About::Installation, "chat.stranger", SERVER, summary).await?;
    Ok(Visit { account, first_in_a_while: true })
}

pub(super) async fn pair_by_code(tx: &Tx, account: &ChatAccount, code: &str) -> Result<Notice> {
    let unexpired =
        code::Entity::find_by_id(fingerprint(&canonical(code))).filter(code::Column::ExpiresAt.gt(Utc::now()));
    let Some(code) = unexpired.one(tx.db()).await? else {
        return Err(Error::invalid(
            "code",
            "That code is wrong, used or too old. Get a new one from Settings in the dashboard.",
        ));
    };
    code::Entity::delete_by_id(code.hash).exec(tx.db()).await?;
    pair(tx, account, &people::actor(tx, code.person_id).await?).await
}

pub(super) fn looks_like_code(text: &str) -> bool {
    let code = canonical(text);
    code.len() == CODE_LENGTH && code.bytes().all(|byte| CODE_ALPHABET.contains(&byte))
}

async fn pair(tx: &Tx, account: &ChatAccount, person: &Actor) -> Result<Notice> {
    ActiveModel { id: Set(account.id), person_id: Set(Some(person.person())), ..Default::default() }
        .update(tx.db())
        .await?;
    conversation::hand_over(tx, account.platform, &account.external_id, Some(person.person())).await?;
    tx.signal(Signal::Progress(Progress::Rights(person.person())));
    events::record(tx, About::Installation, "chat.paired", person.name(), format!("paired {}", account.label()))
        .await?;
    let welcome =
        format!("Paired: you are {} here. Tell me what you want done, or send `/help`.", literal(person.name()));
    Ok(account.platform.spell(&welcome).into())
}

pub(super) async fn at(db: &Db, origin: &Origin) -> Result<Option<ChatAccount>> {
    let on_platform = Entity::find().filter(Column::Platform.eq(origin.platform));
    Ok(on_platform.filter(Column::ExternalId.eq(&origin.sender)).one(db).await?)
}

/// As it was issued, however it was typed.
fn canonical(code: &str) -> String {
    code.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_uppercase).collect()
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::chats::Platform;
    use crate::{ChatAccountId, PersonId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "chat_accounts")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: ChatAccountId,
        pub platform: Platform,
        pub external_id: String,
        pub name: String,
        pub person_id: Option<PersonId>,
        pub last_seen_at: DateTimeUtc,
    }
    crate::store::entity!();

    impl Model {
        pub(super) fn label(&self) -> String {
            format!("the {} account {} ({})", self.platform, self.name, self.external_id)
        }
    }
}

mod code {
    use sea_orm::entity::prelude::*;

    use crate::PersonId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "pairing_codes")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub hash: String,
        pub person_id: PersonId,
        pub expires_at: DateTimeUtc,
    }
    crate::store::entity!();
}
