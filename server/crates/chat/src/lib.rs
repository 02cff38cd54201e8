//! Chat platforms behind one trait, with one renderer and one outbox.
