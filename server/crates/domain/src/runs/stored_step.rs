use sea_orm::entity::prelude::*;

use super::Step;
use crate::{AgentId, RunId, StepId, TaskId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "steps")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: StepId,
    pub run_id: RunId,
    pub position: i32,
    pub agent_id: AgentId,
    /// Set if it is part of a task's transcript and holds something for a person to read.
    pub(super) shown_on_task_id: Option<TaskId>,
    pub step: crate::Json<Step>,
    /// A result's output, if the step holds only a part of it.
    pub whole_output: Option<String>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();
