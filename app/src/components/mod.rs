//! What more than one page is made of.

mod activity;
mod approval;
mod button;
mod card;
mod dialog;
mod diff;
mod form;
mod frame;
mod icon;
mod lists;
mod model_form;
mod notice;
mod page;
mod receipt;
mod repository_fields;
mod roles;
mod status;
mod text;
mod workspace_form;

pub(crate) use activity::{Activity, Event};
pub(crate) use approval::{Approval, Decision, Outcome};
pub(crate) use button::Button;
pub(crate) use card::{Card, Cards, LiveLine, task_link};
pub(crate) use dialog::{Dialog, DialogState};
pub(crate) use form::{Field, Fields, Form, Input};
pub(crate) use frame::Frame;
pub(crate) use icon::{Icon, Logo};
pub(crate) use lists::{More, each, when};
pub(crate) use model_form::{Model, ModelForm};
pub(crate) use notice::{LoadFailure, Notice, Problem};
pub(crate) use page::{Empty, NotFound, Page, PageTitle, Section};
pub(crate) use receipt::{CheckRun, Evidence, Receipt, UncheckedBadge};
pub(crate) use roles::{Role, role_choices};
pub(crate) use status::{Badge, PriorityMark, Tone, Track};
pub(crate) use text::{Ago, Output, Prose};
pub(crate) use workspace_form::{WorkspaceForm, WorkspaceSettings};
