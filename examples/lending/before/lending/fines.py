from datetime import date

from lending.loans import Loan

CENTS_A_DAY = 20


def fine_in_cents(loan: Loan, today: date) -> int:
    return ((loan.returned_on or today) - loan.due_on).days * CENTS_A_DAY
