//! The dashboard's pages and components.
