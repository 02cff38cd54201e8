//! Where and when a person wants news of work that they did not ask for in a chat.

use chrono::{DateTime, Days, NaiveTime, TimeDelta, TimeZone, Timelike, Utc};
use chrono_tz::{TZ_VARIANTS, Tz};
use record::{Column, Entity, Model};
use sea_orm::sea_query::OnConflict;
use sea_orm::{EntityTrait, IntoActiveModel};
use serde::{Deserialize, Serialize};

use super::{Digest, Platform, conversation, literal};
use crate::events::Progress;
use crate::store::Signal;
use crate::{Actor, Db, Error, Json, PersonId, Result, Right, Tx, jobs};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preferences {
    /// `None` leaves it to Muster.
    pub chat: Option<Platform>,
    /// Such as `Europe/Berlin`. `None` is UTC.
    pub time_zone: Option<String>,
    /// From and until. Nothing is sent between them.
    pub quiet_hours: Option<(NaiveTime, NaiveTime)>,
    /// What asks for nothing waits for this time of day.
    pub digest_at: Option<NaiveTime>,
}

pub async fn own(db: &Db, actor: &Actor) -> Result<Preferences> {
    actor.require(Right::OwnAccount)?;
    of(db, actor.person()).await
}

/// Replaces them. What has been postponed follows the new ones.
pub async fn set(tx: &Tx, actor: &Actor, wanted: Preferences) -> Result<Preferences> {
    let (old, person_id) = (own(tx, actor).await?, actor.person());
    if let Some(app) = wanted.chat.filter(|&app| app != Platform::Dashboard && Some(app) != old.chat)
        && conversation::newest_private(tx, person_id, &[app]).await?.is_none()
    {
        return Err(Error::invalid("chat", format!("Pair a {app} account first, and write to the bot in private.")));
    }
    if wanted.quiet_hours.is_some_and(|(from, until)| from == until) {
        return Err(Error::invalid("quietUntil", "Quiet hours must end at another time than they begin."));
    }
    let time_zone = wanted.time_zone.as_deref().map(str::trim).filter(|name| !name.is_empty()).map(zone_named);
    let choices = Preferences { time_zone: time_zone.transpose()?.map(|zone| zone.name().into()), ..wanted };
    let replace = OnConflict::column(Column::PersonId).update_column(Column::Choices).to_owned();
    let row = Model { person_id, choices: Json(choices.clone()) }.into_active_model();
    Entity::insert(row).on_conflict(replace).exec_without_returning(tx.db()).await?;
    tx.signal(Signal::Progress(Progress::Chat(person_id)));
    jobs::wake(tx, &Digest(person_id)).await.map(|()| choices)
}

/// As people write it: 7, 07:30, 7.30, 10pm.
pub fn time_of_day(field: &'static str, text: &str) -> Result<NaiveTime> {
    let lower = text.trim().to_lowercase();
    let (clock, half) = lower.split_at(lower.find(['a', 'p']).unwrap_or(lower.len()));
    let (hour, minute) = clock.trim().split_once([':', '.']).unwrap_or((clock.trim(), "00"));
    let hour = match (hour.parse::<u32>(), half) {
        (Ok(24), "") => Some(0),
        (Ok(hour), "") => Some(hour),
        (Ok(hour @ 1..=12), "am") => Some(hour % 12),
        (Ok(hour @ 1..=12), "pm") => Some(hour % 12 + 12),
        _ => None,
    };
    hour.zip(minute.parse().ok().filter(|_| minute.len() == 2))
        .and_then(|(hour, minute)| NaiveTime::from_hms_opt(hour, minute, 0))
        .ok_or_else(|| Error::invalid(field, "Write a time of day such as 07:30."))
}

/// Such as 07:30.
pub fn clock(time: NaiveTime) -> String {
    format!("{:02}:{:02}", time.hour(), time.minute())
}

pub(super) async fn of(db: &Db, person: PersonId) -> Result<Preferences> {
    Ok(Entity::find_by_id(person).one(db).await?.map(|row| row.choices.0).unwrap_or_default())
}

pub(super) async fn choose(tx: &Tx, actor: &Actor, chat: Platform) -> Result<Preferences> {
    set(tx, actor, Preferences { chat: Some(chat), ..own(tx, actor).await? }).await
}

/// From "22:00-07:00 Europe/Berlin", or "off".
pub(super) async fn set_quiet_hours(tx: &Tx, actor: &Actor, words: &str) -> Result<Preferences> {
    let (old, (times, zone)) = (own(tx, actor).await?, times_and_zone(words));
    let hours = |times: String| {
        let times = times.replace(" to ", "-");
        let (from, until) = times.split_once(['-', '–', '—']).unwrap_or_default();
        let wrong = |_| Error::invalid("text", "Write them as 22:00-07:00 and your time zone, or write off.");
        Ok::<_, Error>((time_of_day("", from).map_err(wrong)?, time_of_day("", until).map_err(wrong)?))
    };
    let quiet_hours = times.map(hours).transpose()?;
    set(tx, actor, Preferences { quiet_hours, time_zone: zone.or(old.time_zone.clone()), ..old }).await
}

/// From "09:00 Europe/Berlin", or "off".
pub(super) async fn set_digest(tx: &Tx, actor: &Actor, words: &str) -> Result<Preferences> {
    let (old, (time, zone)) = (own(tx, actor).await?, times_and_zone(words));
    let digest_at = time.map(|time| time_of_day("text", &time)).transpose()?;
    set(tx, actor, Preferences { digest_at, time_zone: zone.or(old.time_zone.clone()), ..old }).await
}

impl Preferences {
    /// When something that came up then may be sent. What `asks` for a decision waits for no digest.
    pub fn due(&self, came_up: DateTime<Utc>, asks: bool) -> DateTime<Utc> {
        let wanted = self.digest_at.filter(|_| !asks).map_or(came_up, |time| self.next(time, came_up));
        let clock = wanted.with_timezone(&self.zone()).time();
        match self.quiet_hours {
            Some((from, until))
                if (from..until).contains(&clock) || (until < from && !(until..from).contains(&clock)) =>
            {
                self.next(until, wanted)
            }
            _ => wanted,
        }
    }

    /// In Markdown, for the person.
    pub(super) fn describe(&self) -> String {
        let zone = self.zone().name();
        let chat = self.chat.map_or("the chat that you began last".into(), |chat| chat.to_string());
        let quiet = self.quiet_hours.map_or("You have no quiet hours.".into(), |(from, until)| {
            format!("It waits from {} to {}, {zone} time.", clock(from), clock(until))
        });
        let digest = self.digest_at.map(|time| format!("Results come once a day, at {}, {zone} time.", clock(time)));
        literal(&format!("News of work started elsewhere goes to {chat}. {quiet} {}", digest.unwrap_or_default()))
    }

    /// The first moment after `after` at which the clock shows this. If summer time skips it, an hour later.
    fn next(&self, time: NaiveTime, after: DateTime<Utc>) -> DateTime<Utc> {
        let (zone, today) = (self.zone(), after.with_timezone(&self.zone()).date_naive());
        let moments = (0..3).filter_map(|days| {
            let wall = (today + Days::new(days)).and_time(time);
            [wall, wall + TimeDelta::hours(1)].iter().find_map(|wall| zone.from_local_datetime(wall).latest())
        });
        moments.map(|moment| moment.to_utc()).find(|&moment| moment > after).unwrap_or(after)
    }

    fn zone(&self) -> Tz {
        self.time_zone.as_deref().and_then(|name| name.parse().ok()).unwrap_or(Tz::UTC)
    }
}

/// The times, unless they are "off", and the zone after them.
fn times_and_zone(words: &str) -> (Option<String>, Option<String>) {
    let is_of_times =
        |word: &&str| !word.starts_with(char::is_alphabetic) || matches!(&*word.to_lowercase(), "am" | "pm" | "to");
    let words: Vec<_> = words.split_whitespace().collect();
    if words.len() == 1 && words[0].eq_ignore_ascii_case("off") {
        return (None, None);
    }
    let (times, zone) = words
        .split_at(words.iter().rposition(|word| is_of_times(word) || word.contains(':')).map_or(0, |last| last + 1));
    (Some(times.join(" ")), (!zone.is_empty()).then(|| zone.join(" ")))
}

/// By its whole name or by its city, in any letter case.
fn zone_named(name: &str) -> Result<Tz> {
    let name = name.replace(' ', "_");
    let by =
        |part: fn(&str) -> &str| TZ_VARIANTS.into_iter().find(|zone| part(zone.name()).eq_ignore_ascii_case(&name));
    by(|whole| whole)
        // The zones such as Etc/GMT+2 lie on the other side of Greenwich than anyone would think.
        .or_else(|| by(|whole| whole.rsplit('/').next().unwrap_or_default()).filter(|_| !name.contains(['+', '-'])))
        .ok_or_else(|| Error::invalid("timeZone", "There is no such time zone. Name one such as Europe/Berlin."))
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::PersonId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "chat_preferences")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub person_id: PersonId,
        pub choices: crate::Json<super::Preferences>,
    }
    crate::store::entity!();
}
