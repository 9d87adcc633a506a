//! The project profile: pins, the security level, and the regulations that apply.

use gatewright_source::Error;
use gatewright_source::data::Node;
use gatewright_source::similarity::closest;

use super::{Driver, Drivers, Kind, regulations};
use crate::yaml::{self, Lines};
use crate::{Characteristic, Sources, quantity};

const PINS: &str = "grounded_tools.nfr_floors";

pub(super) fn characteristic(
    lines: &Lines<'_>,
    name: &str,
    at: &Node,
) -> Result<Characteristic, Error> {
    Characteristic::parse(name).ok_or_else(|| {
        let hint = match closest(name, Characteristic::names()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => {
                format!("use one of {}", Characteristic::names().collect::<Vec<_>>().join(", "))
            }
        };
        lines.error(at.span, format!("`{name}` is not a characteristic")).hint(hint)
    })
}

pub(super) fn read(
    sources: &Sources,
    lines: &Lines<'_>,
    drivers: &mut Drivers,
) -> Result<(), Error> {
    let whole = lines.mapping()?;
    // A profile that was inferred from code has its facts one level down.
    for root in [&whole]
        .into_iter()
        .chain(["profile", "project_profile"].iter().filter_map(|key| yaml::field(&whole, key)))
    {
        read_pins(lines, root, PINS, drivers)?;
        read_security_level(lines, root, drivers);
    }
    regulations::read(sources, lines, &whole, drivers)
}

pub(super) fn read_pins(
    lines: &Lines<'_>,
    root: &Node,
    key: &str,
    drivers: &mut Drivers,
) -> Result<(), Error> {
    for (index, pin) in yaml::items(root, key).iter().enumerate() {
        let reference = format!("{key}[{index}]");
        // Garura's pins always name their characteristic.
        if let Some(text) = pin.text().filter(|_| key != PINS) {
            take_pin(lines, drivers, reference, (text, pin), None, false);
            continue;
        }
        let malformed = |at: &Node| {
            lines
                .error(at.span, "a pin needs `characteristic` and `target`")
                .hint("write {characteristic: reliability, target: \"99.9% uptime\"}")
        };
        let named = yaml::text(pin, "characteristic")
            .zip(yaml::field(pin, "target").or(yaml::field(pin, "targets")));
        let pairs: Vec<(&str, &Node)> = match named {
            Some(pair) => vec![pair],
            None if pin.is_map()
                && pin.fields().iter().all(|field| Characteristic::parse(&field.key).is_some()) =>
            {
                pin.fields().iter().map(|field| (field.key.as_str(), &field.node)).collect()
            }
            None => return Err(malformed(pin)),
        };
        for (name, targets) in pairs {
            let home = characteristic(lines, name, pin)?;
            for target in targets.items() {
                let text = target.text().ok_or_else(|| malformed(target))?;
                take_pin(lines, drivers, reference.clone(), (text, target), Some(home), false);
            }
        }
    }
    Ok(())
}

fn take_pin(
    lines: &Lines<'_>,
    drivers: &mut Drivers,
    reference: String,
    (text, at): (&str, &Node),
    home: Option<Characteristic>,
    only_tightens: bool,
) {
    let driver = Driver {
        kind: Kind::ProjectProfilePin,
        reference,
        quote: text.into(),
        origin: lines.origin(at.span.start()),
    };
    for claim in drivers.take(driver, quantity::read(text, home)) {
        (claim.characteristic, claim.only_tightens) = (home, only_tightens);
    }
}

/// No standard defines these levels, so they only raise a level that the profile already states.
fn read_security_level(lines: &Lines<'_>, root: &Node, drivers: &mut Drivers) {
    let Some((node, level)) =
        yaml::field(root, "security_level").zip(yaml::text(root, "security_level"))
    else {
        return;
    };
    let meaning = match level.to_lowercase().as_str() {
        "critical" => "OWASP ASVS Level 3; NIST 800-63B AAL3",
        "elevated" => "OWASP ASVS Level 1",
        _ => level,
    };
    take_pin(
        lines,
        drivers,
        format!("security_level: {level}"),
        (meaning, node),
        Some(Characteristic::Security),
        true,
    );
}
