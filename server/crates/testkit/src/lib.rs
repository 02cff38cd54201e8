//! A scripted model, fake platforms and a world to test Muster in.
