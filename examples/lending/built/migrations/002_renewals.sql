ALTER TABLE loans ADD COLUMN renewal_count INTEGER NOT NULL DEFAULT 0;

CREATE TABLE renewals (
    id INTEGER PRIMARY KEY,
    loan_id INTEGER NOT NULL REFERENCES loans (id),
    renewed_on TEXT NOT NULL
);
