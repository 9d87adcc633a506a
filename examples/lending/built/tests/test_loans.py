import unittest
from datetime import date

from lending.database import connect
from lending.loans import lend


class Lending(unittest.TestCase):
    def test_a_loan_is_due_in_three_weeks(self):
        loan = lend(connect(), 1, "Middlemarch", date(2026, 3, 1))
        self.assertEqual(loan.due_on, date(2026, 3, 22))
