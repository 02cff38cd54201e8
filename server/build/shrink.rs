//! Cuts dead code out of the WASM module, by the names of its functions.

use walrus::{FunctionKind, Module, passes};

/// The way in, and its future. What they call may be live even if it is named alike: LLVM merges identical functions,
/// and keeps either name.
const LAZY_HYDRATION: [&str; 2] =
    ["8into_any13hydrate_async", "8into_any13hydrate_async28_$u7b$$u7b$closure$u7d$$u7d$"];

/// Leptos keeps a second, asynchronous way to hydrate each view, which only lazy routes use. It is reached through
/// function pointers, so the linker cannot tell that it is dead.
pub(crate) fn drop_lazy_hydration(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        if let (Some(name), FunctionKind::Local(local)) = (&function.name, &mut function.kind)
            && LAZY_HYDRATION.iter().any(|end| without_hash(name).ends_with(end))
        {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
    passes::gc::run(module);
}

/// A mangled name ends in `17h`, 16 hex digits and `E`.
fn without_hash(name: &str) -> &str {
    name.rsplit_once("17h").map_or(name, |(path, _)| path)
}
