use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use muster_domain::agents::roles::{self, NewRole, RoleChanges, RoleDefinition};
use muster_domain::{Error, Result, models};

use crate::context::Call;

#[derive(Default)]
pub(crate) struct RoleQuery;

#[Object]
impl RoleQuery {
    /// The built-in ones first.
    async fn roles(&self, ctx: &Context<'_>) -> Result<Vec<Role>> {
        all(ctx).await
    }
}

#[derive(Default)]
pub(crate) struct RoleMutation;

#[Object]
impl RoleMutation {
    /// Also creates the role's first agent, named like it.
    async fn create_role(
        &self,
        ctx: &Context<'_>,
        input: CreateRoleInput,
        idempotency_key: Option<String>,
    ) -> Result<Role> {
        let CreateRoleInput { name, based_on, description, prompt, withheld_tools } = input;
        let (description, withheld_tools) = (description.unwrap_or_default(), withheld_tools.unwrap_or_default());
        let (handbook, new) =
            (ctx.backend().handbook.clone(), NewRole { name, based_on, description, prompt, withheld_tools });
        ctx.create(idempotency_key, async move |tx, actor| roles::create(&tx, &*handbook, &actor, new).await)
            .await
            .map(Role)
    }

    /// Runs that have begun keep the prompt and the tools that they began with.
    async fn update_role(&self, ctx: &Context<'_>, input: UpdateRoleInput) -> Result<Role> {
        let UpdateRoleInput { name, description, prompt, withheld_tools, revision } = input;
        let (handbook, changes) =
            (ctx.backend().handbook.clone(), RoleChanges { description, prompt, withheld_tools, revision });
        ctx.write(async move |tx, actor| roles::update(&tx, &*handbook, &actor, &name, changes).await).await.map(Role)
    }

    /// Without a model, the role goes back to the default. Returns `roles`.
    async fn set_role_model(&self, ctx: &Context<'_>, role: String, model_id: Option<ID>) -> Result<Vec<Role>> {
        let model = crate::models::optional(model_id)?;
        ctx.write(async move |tx, actor| models::set_for_role(&tx, &actor, &role, model).await).await?;
        all(ctx).await
    }
}

#[derive(InputObject)]
struct CreateRoleInput {
    name: String,
    /// Any built-in role that takes tasks.
    based_on: String,
    description: Option<String>,
    prompt: String,
    withheld_tools: Option<Vec<String>>,
}

/// A field that is left out stays as it is.
#[derive(InputObject)]
struct UpdateRoleInput {
    name: String,
    description: Option<String>,
    /// An empty one goes back to that of the built-in role.
    prompt: Option<String>,
    withheld_tools: Option<Vec<String>>,
    revision: Option<String>,
}

struct Role(RoleDefinition);

#[Object]
impl Role {
    async fn name(&self) -> &str {
        &self.0.name
    }

    async fn built_in(&self) -> bool {
        self.0.is_built_in()
    }

    /// The built-in role whose way of working it has. For a built-in one, that is itself.
    async fn based_on(&self) -> String {
        self.0.based_on.to_string()
    }

    async fn takes_tasks(&self) -> bool {
        self.0.based_on.takes_tasks()
    }

    async fn description(&self) -> &str {
        &self.0.description
    }

    /// The one in force.
    async fn prompt(&self, ctx: &Context<'_>) -> Result<String> {
        match self.0.prompt.clone() {
            Some(own) => Ok(own),
            None => ctx.backend().handbook.prompt(self.0.based_on).await.map_err(Error::Conflict),
        }
    }

    /// It has a prompt of its own.
    async fn edited(&self) -> bool {
        self.0.prompt.is_some()
    }

    /// All that its way of working offers.
    async fn tools(&self, ctx: &Context<'_>) -> Vec<RoleTool> {
        let tools = ctx.backend().handbook.tools(self.0.based_on).into_iter();
        tools
            .map(|tool| RoleTool { name: tool.name, allowed: self.0.allows(tool.name), required: tool.required })
            .collect()
    }

    /// Without one, it uses the default.
    async fn model_id(&self) -> Option<ID> {
        self.0.model_id.map(Into::into)
    }

    async fn revision(&self) -> String {
        self.0.revision().to_string()
    }
}

#[derive(SimpleObject)]
struct RoleTool {
    name: &'static str,
    allowed: bool,
    /// The work cannot be done without it, so it cannot be withheld.
    required: bool,
}

async fn all(ctx: &Context<'_>) -> Result<Vec<Role>> {
    Ok(roles::list(ctx.db(), ctx.actor()?).await?.into_iter().map(Role).collect())
}
