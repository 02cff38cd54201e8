//! A scripted model, fake platforms and a world to test Muster in.
//!
//! Nothing here returns an error: it panics, saying what it waited for and what it saw.
//!
//! ```ignore
//! let world = World::start(env!("CARGO_BIN_EXE_muster")).await;
//! let repo = Repo::remote(&[("greeting.txt", "Hello.\n")]);
//! let shop = world.workspace("shop", &repo, Some("true")).await;
//! world.model.play(Role::Coder, [Reply::write("greeting.txt", "Welcome!\n"), Reply::text("Done.")]);
//!
//! let task = world.task(&shop, "Friendlier greeting").await;
//! world.approve(&world.await_approval(&task).await).await;
//!
//! world.await_status(&task, "COMPLETED").await;
//! assert_eq!(repo.file("greeting.txt").unwrap(), "Welcome!\n");
//! ```

pub mod chat;
pub mod discord;
pub mod github;
mod loopback;
pub mod model;
mod repo;
pub mod signal;
pub mod slack;
pub mod telegram;
mod transcriber;
mod wait;
pub mod whatsapp;
pub mod world;

pub use chat::{Chat, File, Mode, Person, Ping, Seal, SendFailure, Sent};
pub use discord::Discord;
pub use github::GitHub;
pub use loopback::Loopback;
pub use model::{Api, Hold, ModelRequest, Reply, Role, ScriptedModel};
pub use repo::Repo;
pub use signal::Signal;
pub use slack::Slack;
pub use telegram::Telegram;
pub use transcriber::Transcriber;
pub use wait::{DEADLINE, Finding, eventually, within};
pub use whatsapp::WhatsApp;
pub use world::{Approval, Client, Mcp, Subscription, Task, Workspace, World};
