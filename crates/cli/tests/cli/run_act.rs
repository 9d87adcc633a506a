//! The exported workflow under `act`, if `ACT` names that program. `.ci/run` installs it.

use std::ffi::OsStr;
use std::process::Command;

use crate::run_fixture::*;
use crate::run_shared::{awkward, exported, path_with_gatewright};
use crate::sandbox::*;

const CHECKOUT: &str = r#"
inputs: {fetch-depth: {default: '1'}}
runs:
  using: composite
  steps:
  - shell: bash
    run: test '${{ inputs.fetch-depth }}' = 0 && git clone --quiet "$OUT/remote.git" .
"#;

/// Like the real action, it passes over hidden folders unless it is told not to.
const UPLOAD: &str = r#"
inputs: {name: {}, path: {}, overwrite: {}, include-hidden-files: {default: 'false'}}
runs:
  using: composite
  steps:
  - shell: bash
    if: inputs.include-hidden-files == 'true'
    run: mkdir -p "$OUT/artifacts" && cat ${{ inputs.path }} > "$OUT/artifacts/${{ inputs.name }}"
"#;

/// Runs every job on this machine, against `remote.git`.
fn dispatch(act: &OsStr, sandbox: &Sandbox, agent: &str) -> Run {
    let workflow = exported(sandbox);
    sandbox.write("../plan.yml", &workflow);
    // Whatever its flags, act looks up the route to a public address when it starts. A network
    // namespace of its own leaves it nothing to reach.
    let mut command = Command::new("unshare");
    command
        .args(["--map-root-user", "--net"])
        .arg(act)
        .current_dir(&sandbox.root)
        .env_clear()
        .envs([
            ("PATH", "/usr/bin:/bin"),
            ("HOME", &sandbox.outside("home")),
            ("ACT_DISABLE_VERSION_CHECK", "1"),
            ("DOCKER_HOST", &format!("unix://{}", sandbox.outside("no-docker"))),
        ]);
    command.args([
        "workflow_dispatch",
        "--no-cache-server",
        "--no-skip-checkout",
        "--action-offline-mode",
    ]);
    let install = format!("echo '{}' >> \"$GITHUB_PATH\"", path_with_gatewright());
    for (flag, value) in [
        ("--workflows", sandbox.outside("plan.yml")),
        ("--platform", "ubuntu-latest=-self-hosted".into()),
        ("--env", format!("OUT={}", sandbox.outside(""))),
        ("--env", "GITHUB_RUN_ID=17".into()),
        ("--var", format!("GATEWRIGHT_INSTALL={install}")),
        ("--var", format!("GATEWRIGHT_AGENT_COMMAND={agent}")),
        ("--secret", "GATEWRIGHT_AGENT_KEY=made-up-key".into()),
        // With no token, act would ask `gh` for the user's.
        ("--secret", "GITHUB_TOKEN=made-up-token".into()),
    ] {
        command.args([flag, &value]);
    }
    for (action, stand_in) in [("actions/checkout", CHECKOUT), ("actions/upload-artifact", UPLOAD)]
    {
        sandbox.write(&format!("../{action}/action.yml"), stand_in);
        let used = workflow.split_whitespace().find(|word| word.starts_with(action)).unwrap();
        command.args(["--local-repository", &format!("{used}={}", sandbox.outside(action))]);
    }
    Run::of(&mut command, "")
}

#[test]
fn a_failed_job_keeps_its_log_and_a_rerun_goes_to_the_end() {
    let Some(act) = std::env::var_os("ACT") else { return };
    let sandbox = awkward();
    sandbox.git(&["clone", "--quiet", "--bare", ".", "../remote.git"]);
    let built = || {
        let list = ["--git-dir=../remote.git", "ls-tree", "--name-only", "gatewright/17:src"];
        sandbox.git_says(&list).replace('\n', " ")
    };
    let honest = format!(r#"test "$GATEWRIGHT_AGENT_KEY" = made-up-key || exit 1; {HONEST}"#);
    let straying =
        format!("{honest}; case $GATEWRIGHT_TASK in 5) echo I strayed; touch stray; esac");

    dispatch(&act, &sandbox, &straying).expect(1, &["RUN-OUT-OF-SCOPE"]);
    assert_eq!(built(), "1.py 2.py 3.py 4.py");
    assert!(sandbox.read_outside("artifacts/log-5").contains("I strayed"));

    dispatch(&act, &sandbox, &honest).expect(0, &[]);
    assert!(built().starts_with("1.py 2.py 3.py 4.py 5.py \"6 "), "{}", built());
    assert_eq!(sandbox.tree("../artifacts").into_keys().collect::<Vec<_>>(), ["log-5"]);
}
