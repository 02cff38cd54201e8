//! Hands the server's schema to cynic, which checks every operation against it while compiling.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    cynic_codegen::register_schema("muster").from_sdl_file("../server/crates/graphql/schema.graphql")?.as_default()?;
    Ok(())
}
