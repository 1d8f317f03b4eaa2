"""What each action does. A flow is loaded when its key is first pressed."""
