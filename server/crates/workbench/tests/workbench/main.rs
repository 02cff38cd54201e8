//! The workbench, on real git and bubblewrap.
