"""The scripted harness, and the throwaway fleet that shows it off."""
