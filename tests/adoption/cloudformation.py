"""Enough of CloudFormation to see what `sam deploy` asks for. It creates nothing."""

from werkzeug.wrappers import Request, Response

from pushkeep_cli.local.network import LOOPBACK, Server, listen

REFUSAL = "This CloudFormation only records"


class RecordingCloudFormation:
    def __init__(self):
        self.change_set = {}
        self.server = Server(listen(LOOPBACK, 0), Request.application(self._answer))

    @property
    def parameters(self):
        asked = self.change_set
        names = [field for field in asked if field.endswith(".ParameterKey")]
        return {asked[field]: asked[field.replace("Key", "Value")] for field in names}

    def _answer(self, request):
        message = f"Stack with id {request.form.get('StackName')} does not exist"
        if request.form["Action"] == "CreateChangeSet":
            self.change_set = request.form.to_dict()
            message = REFUSAL
        error = f"<Error><Code>ValidationError</Code><Message>{message}</Message></Error>"
        return Response(f"<ErrorResponse>{error}</ErrorResponse>", 400)
