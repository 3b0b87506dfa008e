"""The course: what its lessons call, the students' folder, and marking."""
