-- What the decision comes to with the part's vector.
ALTER TABLE parts ADD COLUMN outcome INTEGER;
