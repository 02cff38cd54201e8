//! Builds what the browser downloads, so that plain `cargo build` leaves one self-contained binary.

#[path = "build/order.rs"]
mod order;
#[path = "build/shrink.rs"]
mod shrink;

use std::{
    env,
    fmt::Write as _,
    fs,
    hash::{DefaultHasher, Hasher},
    io::Write as _,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use brotli::enc::BrotliEncoderParams;
use flate2::{Compression, write::GzEncoder};
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const SOURCES: [&str; 6] =
    ["Cargo.lock", "Cargo.toml", "app", "frontend", "server/crates/graphql/schema.graphql", "style"];
/// LLVM inlines any function that has one caller, as most copies of a generic function have. Left apart, those copies
/// are merged or compress well. These prices let it inline only the smallest, which saves a tenth of the download.
const INLINE_LESS: [&str; 2] = ["-Cllvm-args=-inline-instr-cost=300", "-Cllvm-args=-inline-call-penalty=8000"];

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let release = env::var("PROFILE")? == "release";
    for source in SOURCES {
        println!("cargo::rerun-if-changed=../{source}");
    }

    let mut bindings = Bindgen::new()
        .input_path(compile_frontend(&root, &out, release)?)
        .web(true)?
        .omit_default_module_path(true)
        .demangle(false)
        .remove_name_section(!release)
        .remove_producers_section(true)
        .generate_output()?;
    shrink::drop_lazy_hydration(bindings.wasm_mut());
    let wasm = bindings.wasm_mut().emit_wasm();
    let wasm = if release { order::by_likeness(&wasm)? } else { wasm };

    let assets = [
        ("EXPLORER_SCRIPT", "js", JAVASCRIPT, fs::read(root.join("frontend/explorer.js"))?),
        ("ICON", "svg", "image/svg+xml", fs::read(root.join("style/icon.svg"))?),
        ("SCRIPT", "js", JAVASCRIPT, bindings.js().into()),
        ("STYLESHEET", "css", "text/css; charset=utf-8", join_styles(&root.join("style"))?),
        ("WASM", "wasm", "application/wasm", wasm),
    ];
    let embed = |file: String, bytes: Vec<u8>| {
        fs::write(out.join(&file), bytes).map(|()| format!("include_bytes!({:?})", out.join(file)))
    };
    let mut code = String::new();
    for (name, extension, content_type, content) in assets {
        let url = format!("/assets/muster-{:016x}.{extension}", hash(&content));
        let gzip = embed(format!("{name}.gz"), gzip(&content, release)?)?;
        // A debug build's WASM is large, and compressing it once is wait enough.
        let brotli = if release || extension != "wasm" {
            format!("Some({})", embed(format!("{name}.br"), brotli(&content, release)?)?)
        } else {
            "None".into()
        };
        let fields = format!("url: {url:?}, content_type: {content_type:?}, gzip: {gzip}, brotli: {brotli}");
        writeln!(code, "pub(crate) static {name}: Asset = Asset {{ {fields} }};")?;
    }
    Ok(fs::write(out.join("assets.rs"), code)?)
}

/// Returns the path of the WASM module.
fn compile_frontend(root: &Path, out: &Path, release: bool) -> Result<PathBuf> {
    // `out` is TARGET/PROFILE/build/PACKAGE/out. The outer cargo holds the lock on TARGET/PROFILE.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("browser-build");
    let (profile, folder) = if release { ("browser", "browser") } else { ("dev", "debug") };
    // Both halves of a page must agree on this flag, or hydration fails. The host's other flags do not suit WASM.
    let mut flags = Vec::new();
    if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() {
        flags.extend(["--cfg", "erase_components"]);
    }
    if release {
        flags.extend(INLINE_LESS);
    }

    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--package", "muster-frontend", "--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&target_dir)
        .current_dir(root)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .context("could not start cargo")?;
    ensure!(
        status.success(),
        "the dashboard did not build. If its target is missing, run `rustup target add {TARGET}`"
    );
    Ok(target_dir.join(TARGET).join(folder).join("muster_frontend.wasm"))
}

/// The tokens come first because they declare the order of the cascade layers.
fn join_styles(folder: &Path) -> Result<Vec<u8>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "css"));
    files.sort_by_key(|file| (!file.ends_with("tokens.css"), file.clone()));
    Ok(files.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?.concat())
}

/// Zopfli takes half a minute over the WASM, and beats gzip's best level by a twentieth.
fn gzip(content: &[u8], thorough: bool) -> Result<Vec<u8>> {
    if thorough {
        let mut compressed = Vec::new();
        let options = zopfli::Options { maximum_block_splits: 100, ..Default::default() };
        zopfli::compress(options, zopfli::Format::Gzip, content, &mut compressed)?;
        return Ok(compressed);
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content)?;
    Ok(encoder.finish()?)
}

fn brotli(mut content: &[u8], thorough: bool) -> Result<Vec<u8>> {
    let settings = BrotliEncoderParams { quality: if thorough { 11 } else { 1 }, ..Default::default() };
    let mut compressed = Vec::new();
    brotli::BrotliCompress(&mut content, &mut compressed, &settings)?;
    Ok(compressed)
}

fn hash(content: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(content);
    hasher.finish()
}
