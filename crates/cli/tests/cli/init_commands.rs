//! The `[commands]` that `init` proposes.

use serde_json::json;

use crate::run_fixture::*;
use crate::sandbox::*;

const EVERY_TOOL: &str = "npm pnpm yarn bun python uv poetry tox ruff flake8 cargo go mvn gradle";

/// Runs `init` in the first file's folder, with only `tools` on the PATH.
fn init(files: &[(&str, &str)], tools: &str) -> Run {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, content)| _ = sandbox.write(name, content));
    tools.split_whitespace().for_each(|tool| _ = sandbox.write(&format!("../bin/{tool}"), ""));
    let folder = sandbox.root.join(files[0].0).parent().unwrap().to_owned();
    let run = Run::of(
        sandbox.command("init").current_dir(&folder).env("PATH", sandbox.outside("bin")),
        "",
    );
    run.expect(0, &["Wrote gatewright.toml."]);
    let config = std::fs::read_to_string(folder.join("gatewright.toml")).unwrap();
    let printed: Vec<&str> =
        run.stdout.lines().filter_map(|line| line.strip_prefix("  ")).collect();
    assert_eq!(config.split_once("\n[commands]\n").unwrap().1.lines().collect::<Vec<_>>(), printed);
    Run::of(sandbox.command("check").current_dir(folder), "").expect(0, &[]);
    run
}

/// Such as "setup = npm ci; # test = npm run test".
fn commands(run: &Run) -> String {
    let entries = run.stdout.lines().filter_map(|line| line.trim().split_once("   # from "));
    entries.map(|(entry, _)| entry.replace('"', "")).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_proposes(files: &[(&str, &str)], expected: &str) {
    assert_eq!(commands(&init(files, EVERY_TOOL)), expected, "{files:?}");
}

#[test]
fn the_lockfile_names_the_package_manager() {
    let package =
        ("package.json", "\u{feff}{\"scripts\": {\"test\": \"jest\", \"//\": [\"a note\"]}}\r\n");
    let unlocked = "npm install --no-package-lock";
    for (others, setup) in [
        (&[][..], unlocked),
        (&[("package-lock.json", "")], "npm ci"),
        (&[("package-lock.json", ""), (".gitignore", "*-lock.json\r\n")], unlocked),
        (&[("pnpm-lock.yaml", "")], "pnpm install --frozen-lockfile"),
        (&[("yarn.lock", "")], "yarn install --frozen-lockfile"),
        (&[("yarn.lock", ""), (".yarnrc.yml", "")], "yarn install --immutable"),
        (&[("yarn.lock", ""), ("package-lock.json", ""), (".gitignore", "yarn.lock")], "npm ci"),
        (&[("bun.lock", "")], "bun install --frozen-lockfile"),
    ] {
        let manager = setup.split(' ').next().unwrap();
        assert_proposes(
            &[&[package], others].concat(),
            &format!("setup = {setup}; test = {manager} run test"),
        );
    }
    let member =
        [("web/package.json", package.1), ("pnpm-lock.yaml", ""), ("pnpm-workspace.yaml", "")];
    assert_proposes(&member, "setup = pnpm install --frozen-lockfile; test = pnpm run test");
    assert_proposes(&member[..2], &format!("setup = {unlocked}; test = npm run test"));

    let locks = [("pnpm-lock.yaml", ""), ("yarn.lock", "")];
    init(&[package, locks[0], locks[1]], "").expect(
        0,
        &[
            "# from pnpm-lock.yaml",
            "yarn.lock: is a second lockfile",
            "`pnpm`, which is not on the PATH",
        ],
    );
    let named = r#"{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}"#;
    assert_proposes(
        &[("package.json", named), locks[0], locks[1]],
        "setup = yarn install --immutable; test = yarn run test",
    );
}

#[test]
fn a_script_is_chosen_only_if_it_ends_and_leaves_the_files_alone() {
    for (scripts, expected) in [
        (
            json!({"test": "vitest run", "lint": "eslint ."}),
            "test = npm run test; lint = npm run lint",
        ),
        (json!({"test": "vitest"}), "test = CI=true npm run test"),
        (json!({"test": "react-scripts test"}), "test = CI=true npm run test"),
        (json!({"test": "jest -w 2 --watchAll=false"}), "test = npm run test"),
        (json!({"test": "jest --watch"}), "# test = npm run test"),
        (json!({"test": "ng test"}), "# test = npm run test"),
        (json!({"test": "jest --watchAll", "test:ci": "jest"}), "test = npm run test:ci"),
        (
            json!({"test": "tsc && npm run unit", "unit": "mocha -w; npm test"}),
            "# test = npm run test",
        ),
        (
            json!({"test": "node --test dist/*.js", "build": "tsc"}),
            "test = npm run build && npm run test",
        ),
        (
            json!({"test": "node dist/t.js", "pretest": "npm run build", "build": "tsc"}),
            "test = npm run test",
        ),
        (
            json!({"test": "echo \"Error: no test specified\" && exit 1", "lint": "eslint --fix ."}),
            "# lint = npm run lint",
        ),
    ] {
        let package = json!({"scripts": scripts}).to_string();
        assert_proposes(
            &[("package.json", &package), ("package-lock.json", ""), (".gitignore", "dist/\n")],
            &format!("setup = npm ci; {expected}"),
        );
    }
}

#[test]
fn python_uses_its_manager_or_else_the_active_environment() {
    let pytest = "test = python -m pytest";
    for (file, content, expected) in [
        ("pyproject.toml", "[tool.pytest.ini_options]", pytest),
        ("pyproject.toml", "[project.optional-dependencies]\ndev = ['PyTest>=8']", pytest),
        (
            "pyproject.toml",
            "[tool.ruff]",
            "# test = python -m unittest discover; lint = ruff check --no-fix .",
        ),
        ("setup.cfg", "[tool:pytest]\r\n[flake8]\r\n", "test = python -m pytest; lint = flake8"),
        ("requirements-dev.txt", "pytest-cov==5\n# ruff\n", pytest),
        ("tox.ini", "[testenv]\ncommands = pytest {posargs}", pytest),
        ("tox.ini", "[testenv]\ncommands = python run.py", "test = tox -e py"),
        ("manage.py", "", "test = python manage.py test"),
    ] {
        assert_proposes(&[(file, content)], expected);
    }
    let groups = "[dependency-groups]\ndev = ['ruff']\ntests = ['pytest']\n'a; b' = ['pytest']";
    let uv = [("pyproject.toml", groups), ("uv.lock", "")];
    assert_proposes(
        &uv,
        "setup = uv sync --group tests; test = uv run --frozen --group tests python -m pytest; lint = uv run --frozen ruff check --no-fix .",
    );
    let without_uv = init(&uv, "python3");
    without_uv.expect(0, &["uv.lock: `uv` is not on the PATH", "but `ruff` is not on the PATH"]);
    assert_eq!(commands(&without_uv), "test = python3 -m pytest; # lint = ruff check --no-fix .");

    let poetry = "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true poetry";
    assert_proposes(
        &[("pyproject.toml", "[tool.poetry.group.test.dependencies]\npytest = '^8'")],
        &format!("setup = {poetry} install --with test; test = {poetry} run python -m pytest"),
    );
}

#[test]
fn build_tools_give_their_own_commands_and_a_makefile_fills_the_gaps() {
    let clippy = "--all-targets -- --deny warnings";
    assert_proposes(
        &[("Cargo.toml", "[package]")],
        &format!("test = cargo test; # lint = cargo clippy {clippy}"),
    );
    assert_proposes(
        &[("Cargo.toml", "[workspace.lints.clippy]"), ("go.mod", "")],
        &format!(
            "test = cargo test --workspace && go test ./...; lint = cargo clippy --workspace {clippy} && go vet ./..."
        ),
    );
    assert_proposes(&[("pom.xml", "")], "test = mvn --batch-mode test");
    assert_proposes(
        &[("build.gradle.kts", ""), ("gradlew", ""), ("Makefile", "test lint: all\n")],
        "test = ./gradlew --no-daemon test; # test = make test; lint = make lint",
    );
    assert_proposes(
        &[("Makefile", ".PHONY: test\ntest := 1\n# lint: no\ncheck::\n\tlint: x\n")],
        "test = make check",
    );
    assert_proposes(&[("Makefile", "test:\n"), (".gitignore", "/Makefile")], "# test = make test");
}

#[test]
fn a_broken_manifest_is_named_and_stops_nothing() {
    let broken = [
        ("package.json", "{\"scripts\": 3}"),
        ("pyproject.toml", "\n[tool"),
        ("Cargo.toml", "\0\0\0"),
    ];
    let run = init(&[&broken[..], &[("go.mod", "")]].concat(), EVERY_TOOL);
    run.expect(
        0,
        &["package.json: not a valid", "pyproject.toml:2: not valid TOML", "Cargo.toml: binary"],
    );
    assert_eq!(commands(&run), "test = go test ./...; lint = go vet ./...");
    init(&broken, EVERY_TOOL).expect(0, &["No test command was chosen"]);
}

#[test]
fn what_init_chose_gates_a_run() {
    let sandbox = project(&[task("1", &[]), task("2", &["1"])], "");
    std::fs::remove_file(sandbox.root.join("gatewright.toml")).unwrap();
    sandbox
        .write("Makefile", "test:\n\ttest ! -e src/2.py\n")
        .run("init")
        .expect(0, &["make test"]);
    sandbox.commit();
    let state = sandbox.build("run plan.json", HONEST).json();
    assert_eq!(of(&state, "1")["status"], "done");
    assert!(fate(&state, "2").contains("RUN-TEST-FAILED"), "{state}");
}
