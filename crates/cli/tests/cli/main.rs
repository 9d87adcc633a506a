//! The real binary, in scratch git repositories and with a cleared environment.

mod bad_input;
mod budgets;
mod commands;
mod config;
mod discovery;
mod false_alarms;
mod fixes;
mod formats;
mod plan_commands;
mod plan_fixture;
mod plan_formats;
mod plan_properties;
mod plan_rules;
mod properties;
mod readiness;
mod references;
mod repeats;
mod rule_examples;
mod sandbox;
mod security;
mod suppressions;
mod validity;
