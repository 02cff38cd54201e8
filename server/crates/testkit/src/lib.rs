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

pub mod github;
mod loopback;
pub mod model;
mod repo;
pub mod telegram;
mod wait;
pub mod world;

pub use github::GitHub;
pub use loopback::Loopback;
pub use model::{Api, Hold, ModelRequest, Reply, Role, ScriptedModel};
pub use repo::Repo;
pub use telegram::{Person, SendFailure, Sent, Telegram};
pub use wait::{DEADLINE, Finding, eventually, within};
pub use world::{Approval, Client, Subscription, Task, Workspace, World};
