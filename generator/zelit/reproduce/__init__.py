"""From a case or a finding to a test with no zelit in it, a script that runs it, and a report."""
