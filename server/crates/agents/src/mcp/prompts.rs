//! The prompts that a client offers its user.

use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role};

use super::Answer;

struct Recipe {
    name: &'static str,
    about: &'static str,
    text: &'static str,
    argument: &'static str,
    /// What the argument is, and stands for if it is left out.
    meaning: &'static str,
    usual: &'static str,
}

const START_TEAM: Recipe = Recipe {
    name: "start_team",
    about: "Start a lead, a coder, a tester and a reviewer as a team on Muster",
    text: include_str!("start_team.md"),
    argument: "goal",
    meaning: "The goal",
    usual: "Work through the tasks that are pending.",
};
const NEXT_TASK: Recipe = Recipe {
    name: "next_task",
    about: "Claim the next task on Muster, do it and hand it in",
    text: include_str!("next_task.md"),
    argument: "role",
    meaning: "Your role",
    usual: "coder",
};
const RECIPES: [Recipe; 2] = [START_TEAM, NEXT_TASK];

/// `start_team`, as the SKILL.md of a Claude Code skill.
pub fn skill() -> String {
    let Recipe { about, text, meaning, .. } = START_TEAM;
    format!(
        "---\nname: muster-team\ndescription: {about}. Use when asked to start or lead a Muster team.\n---\n\n{text}\n{meaning}: $ARGUMENTS\n"
    )
}

pub(super) fn list() -> Vec<Prompt> {
    let prompt = |recipe: &Recipe| {
        let argument = PromptArgument::new(recipe.argument).with_description(recipe.meaning).with_required(false);
        Prompt::new(recipe.name, Some(recipe.about), Some(vec![argument]))
    };
    RECIPES.iter().map(prompt).collect()
}

pub(super) fn get(name: &str, arguments: &JsonObject) -> Answer<GetPromptResult> {
    let unknown = || ErrorData::invalid_params("There is no such prompt.", None);
    let Recipe { about, text, argument, meaning, usual, .. } =
        RECIPES.iter().find(|recipe| recipe.name == name).ok_or_else(unknown)?;
    let given = arguments.get(*argument).and_then(|value| value.as_str()).filter(|given| !given.trim().is_empty());
    let message = PromptMessage::new_text(Role::User, format!("{text}\n{meaning}: {}", given.unwrap_or(usual)));
    Ok(GetPromptResult::new(vec![message]).with_description(*about))
}
