mod assets;
mod pages;

fn main() {}
