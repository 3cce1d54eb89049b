"""Getting each request answered once and each answer shown once. Start at `states`. No I/O."""
