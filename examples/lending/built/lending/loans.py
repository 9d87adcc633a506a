import sqlite3
from dataclasses import dataclass
from datetime import date, timedelta

LOAN_DAYS = 21


@dataclass
class Loan:
    id: int
    member_id: int
    title: str
    due_on: date
    returned_on: date | None
    renewal_count: int = 0


def lend(database: sqlite3.Connection, member_id: int, title: str, today: date) -> Loan:
    due_on = today + timedelta(days=LOAN_DAYS)
    row = database.execute(
        "INSERT INTO loans (member_id, title, due_on) VALUES (?, ?, ?) RETURNING id",
        (member_id, title, due_on.isoformat()),
    ).fetchone()
    return find_loan(database, row[0])


def find_loan(database: sqlite3.Connection, loan_id: int) -> Loan:
    member_id, title, due_on, returned_on, count = database.execute(
        "SELECT member_id, title, due_on, returned_on, renewal_count FROM loans WHERE id = ?",
        (loan_id,),
    ).fetchone()
    returned = date.fromisoformat(returned_on) if returned_on else None
    return Loan(loan_id, member_id, title, date.fromisoformat(due_on), returned, count)
