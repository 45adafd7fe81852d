"""The two-person rule: what a reduction is, the gate that holds one back, and the proposals that wait."""
