//! The example codebase, and the architect's model-written answers for it.

use serde_json::Value;

use crate::sandbox::*;

pub fn copy_of(stage: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, bytes) in tree(&project_file(&format!("examples/lending/{stage}"))) {
        sandbox.write(&path, bytes);
    }
    sandbox
}

pub fn answer(name: &str) -> Value {
    let file = project_file(&format!("examples/lending/answers/{name}.json"));
    std::fs::read_to_string(file).unwrap().parse().unwrap()
}

impl Sandbox {
    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        assert!(self.read(path).contains(old), "no {old} in {path}");
        self.write(path, self.read(path).replace(old, new))
    }
}
