//! The pages as the server renders them, from canned GraphQL answers.

mod rendering;
mod site;
