use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use tokio::net::TcpSocket;

use super::{Client, World};
use crate::repo::{PATH, scratch_folder};
use crate::{Api, Chat, GitHub, ScriptedModel, Telegram, Transcriber, within};

/// The choices for a [`World`].
#[must_use]
pub struct Setup {
    binary: PathBuf,
    api: Option<Api>,
    telegram: bool,
    webhook: bool,
    owner: bool,
    chats: Vec<Chat>,
    extra: Vec<(String, String)>,
}

impl Setup {
    pub(super) fn new(binary: &Path) -> Self {
        let binary = binary.canonicalize().unwrap_or_else(|error| panic!("no binary at {}: {error}", binary.display()));
        Self {
            binary,
            api: Some(Api::OpenAi),
            telegram: true,
            webhook: false,
            owner: true,
            chats: Vec::new(),
            extra: Vec::new(),
        }
    }

    /// The API through which the server calls the scripted model.
    pub fn api(self, api: Api) -> Self {
        Self { api: Some(api), ..self }
    }

    /// Has Telegram deliver by webhook, with [`World::WEBHOOK_SECRET`].
    pub fn webhook(self) -> Self {
        Self { webhook: true, ..self }
    }

    /// Gives the server the fake's address, its token and its webhook's secret.
    pub fn github(self, github: &GitHub) -> Self {
        let setup = self.env("GITHUB_API_URL", &github.url()).env("GITHUB_TOKEN", GitHub::TOKEN);
        setup.env("GITHUB_WEBHOOK_SECRET", GitHub::WEBHOOK_SECRET)
    }

    /// Connects the server to a platform. A Telegram takes the place of the world's own.
    pub fn chat(mut self, chat: &Chat) -> Self {
        self.chats.push(chat.clone());
        self
    }

    pub fn transcriber(self, transcriber: &Transcriber) -> Self {
        let setup = self.env("TRANSCRIPTION_BASE_URL", &transcriber.url());
        setup.env("TRANSCRIPTION_MODEL", Transcriber::MODEL).env("TRANSCRIPTION_API_KEY", Transcriber::KEY)
    }

    /// Sets no model variables, so that the model can be set through the API.
    pub fn without_model(self) -> Self {
        Self { api: None, ..self }
    }

    pub fn without_telegram(self) -> Self {
        Self { telegram: false, ..self }
    }

    /// Skips `muster init`, so that the server offers its set-up link.
    pub fn without_owner(self) -> Self {
        Self { owner: false, ..self }
    }

    /// Adds a variable to the server's environment, or replaces one.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.extra.push((name.into(), value.into()));
        self
    }

    /// Starts the server and waits until it is ready.
    pub async fn start(self) -> World {
        let mut world = self.stopped().await;
        world.serve().await;
        world
    }

    /// Everything but the server, which [`World::serve`] starts.
    pub async fn stopped(self) -> World {
        let (port, address) = reserve_port().expect("a free loopback port");
        let mut world = World {
            model: ScriptedModel::start().await,
            telegram: Telegram::start().await,
            chats: self.chats.clone(),
            owner: Client::new(format!("http://{address}")),
            binary: self.binary.clone(),
            environment: BTreeMap::new(),
            server: None,
            _port: port,
            root: scratch_folder(),
        };
        std::fs::create_dir(world.home()).expect("a home folder");
        self.fill_environment(&mut world, &address);
        if self.owner {
            world.owner = world.as_token(&create_owner(&world).await);
        }
        world
    }

    fn fill_environment(&self, world: &mut World, address: &str) {
        world.set_env("PATH", PATH);
        world.set_env("LANG", "C.UTF-8");
        world.set_env("HOME", world.home().display());
        world.set_env("MUSTER_DATA", world.data().display());
        world.set_env("MUSTER_LISTEN", address);
        if let Some(api) = self.api {
            let (provider, url, key) = match api {
                Api::Anthropic => ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
                Api::OpenAi => ("openai", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
            };
            world.set_env("MUSTER_MODEL", format!("{provider}/{}", ScriptedModel::NAME));
            world.set_env(url, world.model.url(api));
            world.set_env(key, ScriptedModel::KEY);
        }
        // Also without a token, so that one added later cannot reach the real service.
        world.set_env("TELEGRAM_API_URL", world.telegram.url().to_owned());
        // Likewise. The server's own address is one where none of these answers.
        for service in ["GITHUB", "SLACK", "WHATSAPP", "DISCORD", "SIGNAL"] {
            world.set_env(&format!("{service}_API_URL"), format!("{}/no-{}", world.url(), service.to_lowercase()));
        }
        if self.telegram {
            world.set_env("TELEGRAM_BOT_TOKEN", Telegram::TOKEN);
        }
        if self.webhook {
            world.set_env("TELEGRAM_WEBHOOK_SECRET", World::WEBHOOK_SECRET);
            world.set_env("MUSTER_PUBLIC_URL", world.url().to_owned());
        }
        for chat in &self.chats {
            for (name, value) in chat.install(world.url()) {
                world.set_env(name, value);
            }
        }
        world.environment.extend(self.extra.iter().cloned());
    }
}

/// On Linux a listener may share a port with sockets that do not listen, if all set `SO_REUSEADDR`, as Rust's do.
fn reserve_port() -> std::io::Result<(TcpSocket, String)> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let address = socket.local_addr()?.to_string();
    Ok((socket, address))
}

async fn create_owner(world: &World) -> String {
    let mut init = world.command(&["init", "--username", World::USERNAME]);
    let output = within("muster init", init.env("MUSTER_PASSWORD", World::PASSWORD).output()).await;
    let output = output.expect("muster init to start");
    assert!(output.status.success(), "muster init failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
