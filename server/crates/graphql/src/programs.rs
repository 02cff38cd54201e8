use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use muster_domain::programs::{self, PRESETS, Preset, ProgramChoice, USUAL_TIME_LIMIT_SECONDS};
use muster_domain::{ProgramId, Result, Right, agents};

use crate::agents::Agent;
use crate::context::{Call, known};
use crate::markdown;

#[derive(Default)]
pub(crate) struct ProgramQuery;

#[Object]
impl ProgramQuery {
    /// The ACP programs that agents can run as, oldest first. Admins only.
    async fn programs(&self, ctx: &Context<'_>) -> Result<Vec<Program>> {
        let (all, users) = (programs::list(ctx.db(), ctx.actor()?).await?, agents::program::users(ctx.db()).await?);
        Ok(all.into_iter().map(|program| Program::new(program, &users)).collect())
    }

    /// What to give `saveProgram` for the common ones. Admins only.
    async fn program_presets(&self, ctx: &Context<'_>) -> Result<Vec<ProgramPreset>> {
        ctx.actor()?.require(Right::Administer).map(|()| PRESETS.map(Into::into).into())
    }
}

#[derive(Default)]
pub(crate) struct ProgramMutation;

#[Object]
impl ProgramMutation {
    /// Changes the program with this id or, without one, adds another.
    async fn save_program(&self, ctx: &Context<'_>, id: Option<ID>, input: ProgramInput) -> Result<Program> {
        let backend = ctx.backend();
        let saved = programs::save(&backend.store, &*backend.programs, ctx.actor()?, optional(id)?, input.into());
        described(ctx, saved.await?).await
    }

    /// Starts it in the sandbox, and has it answer one short prompt. Fails with the cause.
    async fn test_program(&self, ctx: &Context<'_>, id: ID) -> Result<Program> {
        let backend = ctx.backend();
        let tested = programs::test(&backend.store, &*backend.programs, ctx.actor()?, known(&id, "program")?);
        described(ctx, tested.await?).await
    }

    /// Its agents go back to their models. Returns its id.
    async fn remove_program(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| programs::remove(&tx, &actor, known(&id, "program")?).await.map(|()| id)).await
    }

    /// Has every agent but the concierge run as it. Returns its id.
    async fn use_program_for_all(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        let program = known(&id, "program");
        ctx.write(async move |tx, actor| agents::program::set_for_all(&tx, &actor, program?).await.map(|()| id)).await
    }

    /// Without a program, the agent goes back to its model.
    async fn set_agent_program(&self, ctx: &Context<'_>, id: ID, program_id: Option<ID>) -> Result<Agent> {
        let program = optional(program_id)?;
        ctx.write(async move |tx, actor| agents::program::set(&tx, &actor, known(&id, "agent")?, program).await)
            .await
            .map(Into::into)
    }
}

#[derive(InputObject)]
struct ProgramInput {
    name: String,
    /// The name of the preset that it is made from.
    preset: Option<String>,
    /// Given to `sh -c` in the sandbox. It has to speak ACP on its input and output.
    command: String,
    /// All that it and its commands may reach, such as `api.example.com:443`. They may be private.
    hosts: Option<Vec<String>>,
    /// Folders of the server that it may read, if it is not installed on the `PATH`.
    folders: Option<Vec<String>>,
    /// How long it may work without reporting a cost. Left out, an hour.
    time_limit_seconds: Option<i32>,
    /// Each replaces the one of its name. The others stay.
    login: Option<Vec<LoginInput>>,
    revision: Option<String>,
}

#[derive(InputObject)]
struct LoginInput {
    /// A variable's, or the path of a file in the program's home folder, such as `~/.codex/auth.json`.
    name: String,
    /// It cannot be read back. Without one, the variable or file is removed.
    #[graphql(secret)]
    value: Option<String>,
}

#[derive(SimpleObject)]
struct Program {
    id: ID,
    name: String,
    preset: Option<String>,
    command: String,
    hosts: Vec<String>,
    folders: Vec<String>,
    time_limit_seconds: i32,
    /// The names of its variables and files.
    login: Vec<String>,
    /// The names of the agents that run as it.
    used_by: Vec<String>,
    revision: String,
}

#[derive(SimpleObject)]
struct ProgramPreset {
    name: String,
    command: String,
    hosts: Vec<String>,
    /// The variable or file that it is usually signed in with.
    login: String,
    /// How to install it and sign it in.
    guide_html: String,
}

impl Program {
    fn new(program: programs::Program, users: &[agents::Agent]) -> Self {
        let own = users.iter().filter(|agent| agent.program_id == Some(program.id));
        Self {
            id: program.id.into(),
            used_by: own.map(|agent| agent.name.clone()).collect(),
            login: program.login_names().map(Into::into).collect(),
            revision: program.revision().to_string(),
            name: program.name,
            preset: program.preset,
            command: program.command,
            hosts: program.hosts.0,
            folders: program.folders.0,
            time_limit_seconds: program.time_limit_seconds,
        }
    }
}

impl From<ProgramInput> for ProgramChoice {
    fn from(input: ProgramInput) -> Self {
        Self {
            name: input.name,
            preset: input.preset,
            command: input.command,
            hosts: input.hosts.unwrap_or_default(),
            folders: input.folders.unwrap_or_default(),
            time_limit_seconds: input.time_limit_seconds.unwrap_or(USUAL_TIME_LIMIT_SECONDS),
            login: input.login.into_iter().flatten().map(|part| (part.name, part.value.map(Into::into))).collect(),
            revision: input.revision,
        }
    }
}

impl From<Preset> for ProgramPreset {
    fn from(Preset { name, command, hosts, login, guide }: Preset) -> Self {
        let hosts = hosts.iter().map(ToString::to_string).collect();
        Self {
            name: name.into(),
            command: command.into(),
            hosts,
            login: login.into(),
            guide_html: markdown::to_html(guide),
        }
    }
}

pub(crate) fn optional(id: Option<ID>) -> Result<Option<ProgramId>> {
    id.map(|id| known(&id, "program")).transpose()
}

async fn described(ctx: &Context<'_>, program: programs::Program) -> Result<Program> {
    Ok(Program::new(program, &agents::program::users(ctx.db()).await?))
}
