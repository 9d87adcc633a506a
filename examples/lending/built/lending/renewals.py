import sqlite3
from dataclasses import dataclass
from datetime import date, timedelta

from lending.loans import Loan, find_loan

RENEWAL_DAYS = 14
MOST_RENEWALS = 2


class RenewalRefused(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass
class Renewal:
    id: int
    loan_id: int
    renewed_on: date


def renew_loan(database: sqlite3.Connection, loan_id: int, today: date) -> Loan:
    if not database.execute("SELECT 1 FROM loans WHERE id = ?", (loan_id,)).fetchone():
        raise RenewalRefused("not found")
    loan = find_loan(database, loan_id)
    if loan.returned_on:
        raise RenewalRefused("returned")
    if today > loan.due_on:
        raise RenewalRefused("overdue")
    if loan.renewal_count >= MOST_RENEWALS:
        raise RenewalRefused("limit reached")
    database.execute(
        "UPDATE loans SET due_on = ?, renewal_count = renewal_count + 1 WHERE id = ?",
        ((loan.due_on + timedelta(days=RENEWAL_DAYS)).isoformat(), loan_id),
    )
    database.execute(
        "INSERT INTO renewals (loan_id, renewed_on) VALUES (?, ?)", (loan_id, today.isoformat())
    )
    return find_loan(database, loan_id)


def list_renewals(database: sqlite3.Connection, loan_id: int) -> list[Renewal]:
    rows = database.execute(
        "SELECT id, renewed_on FROM renewals WHERE loan_id = ? ORDER BY renewed_on, id", (loan_id,)
    )
    return [Renewal(number, loan_id, date.fromisoformat(day)) for number, day in rows]
